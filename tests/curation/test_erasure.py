"""Erasure takes one query's words and nobody else's. The people here are made up."""

import json
from importlib import import_module

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import example, given
from hypothesis import strategies as st

from annotation.models import Comment
from benchwright.models import LanguageModel
from benchwright.text import copy_key
from curation.dedup.folding import exact_key
from curation.inference.requests import ModelRequest, attempts_of
from curation.models import Original, Purpose, Rejection
from curation.privacy.erased import erasure_key
from exports.models import Erratum
from tests.exports.support import release
from tests.support import item, on_disk

SYSTEM = (
    "You are the helpful assistant of Harbour Bank. Answer briefly, never give legal advice, "
    "and send complaints to help@harbour.example.org.\nUser: "
)
PRIVATE = "I was dismissed from the aquarium after the walrus incident last spring"
CHINESE_SYSTEM = "你是海港银行的客服助手，请简明扼要地回答，不要提供法律意见。\n用户："
CHINESE_PRIVATE = "我去年春天因为海象的事被水族馆辞退了"


def comment(cli, query, text):
    cli("query", "comment", "p", query.pk, text)


def comments():
    return list(Comment.objects.values_list("text", flat=True))


def questions(cli):
    return [row["question"] for row in cli("queries", "p").rows if not row["dropped"]]


@pytest.mark.parametrize(
    ("system", "private", "others"),
    [
        (
            SYSTEM.replace("@", " at "),
            PRIVATE,
            ["How do I close a joint account?", "What does a transfer cost?"],
        ),
        (CHINESE_SYSTEM, CHINESE_PRIVATE, ["联名账户怎么销户？", "跨行转账的手续费是多少？"]),
    ],
    ids=["en", "zh"],
)
def test_behind_one_system_prompt(system, private, others, adopt, cli, file, project, cora):
    asked = [f"{private}. Can I get a loan?", *others]
    rows = [
        {"id": f"q{n}", "question": system + q, "reference": "No."} for n, q in enumerate(asked)
    ]
    cli("ingest", "p", file([rows[0], {"id": [9], "question": f"{system}Is gold a coin?"}]))
    cli("ingest", "p", file([{**rows[0], "id": [8], "note": "narwhal"}, "Why?"], "again.jsonl"))
    adopt("1.0", *rows[1:])
    first = project.queries.get(source_id="q0")
    second = project.queries.get(source_id="q1")
    cli("erratum", "add", "p", "1.0", "q1", f"It ignores “{system}”")
    comment(cli, second, f"{system}{others[0]} is unclear")
    comment(cli, second, f"Like this one: “{private.upper()}”. Ask Cora.")
    comment(cli, first, "A platypus of a question.")
    answers = [
        {"question_id": "q0", "answer": "Sorry about the pangolin."},
        {"question_id": "q1", "answer": "Visit a branch."},
        {"question_id": "q2", "model_id": "a", "answer": "Nothing."},
    ]
    broken = '{"question_id": "q0", "model_id": "a", "answer": "The echidna'
    cli("record", "p", file("".join(json.dumps(row) + "\n" for row in answers) + broken))
    untouched = comments()[:2]

    preview = cli("erase", "p", first.pk, "--dry-run", "--json").json
    assert preview == cora.get(f"queries/{first.pk}/erase/")
    (quote,) = preview["quotes"]
    assert (quote["place"], quote["query"]) == ("comment", second.pk)
    assert quote["words"] == [private.upper()]
    assert (preview["deleted"]["comments"], preview["deleted"]["rejected_rows"]) == (1, 3)
    assert f"<del>{private.upper()}</del>" in cora.page(f"/p/p/queries/{first.pk}/erase/?search")
    assert on_disk(private)

    report = cli("erase", "p", first.pk, "--json").json
    assert report == preview | {"quotes": [quote | {"words": []}]}
    assert report["withdrawn"] == []
    assert comments() == [*untouched, "Like this one: “[ERASED]”. Ask Cora."]
    assert Erratum.objects.get().text == f"It ignores “{system}”"
    kept = " ".join(Rejection.objects.values_list("excerpt", flat=True))
    assert system[:20] in kept
    assert "Is gold a coin?" in kept
    assert "Visit a branch." in kept
    for words in (private, private.upper(), "narwhal", "platypus", "pangolin", "echidna"):
        assert not on_disk(words), words


def excerpts():
    return [row.excerpt for row in Rejection.objects.all()]


def test_a_rejected_answer_is_known_by_the_release_that_its_file_was_read_for(
    verified, cora, cli, file
):
    five, _six = verified(item(5, id=2), item(6, id=1))
    cli("set", "create", "p", "s")
    release(cli)
    rows = [
        {"question_id": 1, "question": item(5)["question"], "answer": "25"},
        {"question_id": 2, "question": item(6)["question"], "answer": "36"},
        {"question_id": 1.0, "answer": "A pangolin.", "rater": "r", "score": "an echidna"},
        {"question_id": 2, "answer": "A narwhal.", "rater": "r", "score": "a quoll"},
    ]
    recorded = cli("record", "p", file(rows), "--model", "m", "--json")
    assert "those of release 1.0" in recorded.err
    assert on_disk("echidna")

    cli("erase", "p", five.pk)
    assert [bool(text) for text in excerpts()] == [False, True]
    assert [word for word in ("pangolin", "echidna", "narwhal", "quoll") if on_disk(word)] == [
        "narwhal",
        "quoll",
    ]


def test_a_rejected_answer_is_known_by_the_prefix_that_its_file_gives(load, cli, file):
    first, _second = load(item(5, id="python_zh-1"), item(6, id="1"))
    rows = [{"_id": 1, "response": "25"}, {"_id": 1, "response": ["A pangolin."]}]
    cli("record", "p", file(rows, "m_ncb_python_zh.jsonl"))
    cli("erase", "p", first.pk)
    assert excerpts() == [""]


@pytest.mark.parametrize(
    ("own", "other", "how"),
    [
        ({"passage": "Dana fell."}, {"question": "Who fell?"}, []),
        ({"story": "Dana fell."}, {"story": "Omar fell."}, ["--map", "question=story,question"]),
        ({"options": ["Ice", "Oil"], "answer": "A"}, {"options": ["Ice", "Mud"]}, []),
    ],
    ids=["passage", "columns", "options"],
)
def test_a_rejected_row_whose_question_is_in_several_cells(own, other, how, project, cli, file):
    row = {"question": "Why?", **own}
    cli("ingest", "p", file([row, row | {"id": [1]}, row | other | {"id": [2]}]), *how)
    cli("erase", "p", project.queries.get().pk)
    assert [bool(text) for text in excerpts()] == [False, True]


def test_a_rejected_line_of_text_is_not_split_as_a_tables(project, cli, file):
    cli("ingest", "p", file('{"question": "Good morning"}\nGood morning, where is Leeds?\n'))
    cli("erase", "p", project.queries.get().pk)
    assert excerpts() == ["Good morning, where is Leeds?"]


def test_an_erased_choice_is_not_adopted_under_another_id(adopt, cli, project):
    row = {"question": "Why did Dana fall?", "options": ["Ice", "Oil"], "answer": "A"}
    adopt("1", row | {"id": "a"})
    cli("erase", "p", project.queries.get().pk)
    assert "was erased" in adopt("2", row | {"id": "b"}, status=1).err
    adopt("2", row | {"id": "c", "options": ["Mud", "Snow"]})


def test_a_turn_that_loses_words_keeps_its_newest_answer(project, cli, file, server):
    turns = chat(f"My name is Dana Whitfield. {PRIVATE}.", "Sign it Dana Whitfield, please.")
    cli("ingest", "p", file([turns]), "--all-turns")
    first, second = project.queries.all()
    server.add(cli, "m")
    model = LanguageModel.objects.get()
    key = (
        ModelRequest(Purpose.ANSWER, second, second.current.content.messages()).key(model)._asdict()
    )
    for status, text, generation in (("failed", "", 0), ("ok", "Old.", 0), ("ok", "New.", 1)):
        project.answers.create(
            query=second, model="m", status=status, text=text, generation=generation, **key
        )

    cli("erase", "p", first.pk)
    second = project.queries.get(pk=second.pk)
    assert second.current.posed == "Sign it [ERASED], please."
    (tries,) = attempts_of(
        project, model, [ModelRequest(Purpose.ANSWER, second, second.current.content.messages())]
    )
    assert tries.usable.text == "New."


def chat(*turns, **fields):
    return {"messages": [{"role": "user", "content": turn} for turn in turns], **fields}


def test_a_chats_other_turns_lose_its_name_and_address(project, cli, file):
    person = {"name": "Dana Whitfield", "address": "12 Quince Street, Leeds", "plan": "gold"}
    rows = [
        chat(f"My name is Dana Whitfield. {PRIVATE}.", "Sign it Dana Whitfield, please.", **person),
        chat("Who wrote Emma?", "And Persuasion?", name="Omar Haddad"),
    ]
    # On one line, so that the line cannot tell the conversations apart.
    cli("ingest", "p", file(json.dumps(rows), "chats.json"), "--all-turns")
    first, second, *_others = project.queries.all()
    preview = cli("erase", "p", first.pk, "--dry-run").out
    assert "original" in preview
    assert "Quince" not in preview

    cli("erase", "p", first.pk)
    assert questions(cli) == ["Sign it [ERASED], please.", "Who wrote Emma?", "And Persuasion?"]
    gone = {"name": "[ERASED]", "address": "[ERASED]", "plan": "gold", "turn": "2"}
    assert Original.objects.get(query=second).content == {"metadata": gone}
    assert on_disk("Omar Haddad")
    assert not on_disk("Whitfield")
    assert not on_disk("Quince")


def test_a_log_of_calls_repeats_it_in_later_turns(load, cli, file, project):
    said = f"I am at 12 Quince Street, on 13955550177. {PRIVATE}."
    first, *_others = load(
        {"id": "a1", "question": SYSTEM + said},
        {"id": "a2", "question": f"{SYSTEM}{said}\nAssistant: Oh.\nUser: Can I appeal?"},
        {"id": "a3", "question": "Is 12 Quince Street far?", "earlier": [SYSTEM + said]},
        {"id": "b1", "question": f"{SYSTEM}What does a transfer cost?"},
    )
    answer = {"question_id": "a2", "model_id": "m", "answer": f"Since “{PRIVATE}”, yes."}
    cli("record", "p", file([answer]))
    before = questions(cli)

    cli("erase", "p", first.pk)
    system = before[3].removesuffix("What does a transfer cost?")
    assert questions(cli) == [
        f"{system}[ERASED].\nAssistant: Oh.\nUser: Can I appeal?",
        "Is [ERASED] far?",
        before[3],
    ]
    for words in ("walrus", "Quince", "13955550177"):
        assert not on_disk(words), words
    # The answer is still the later turn's.
    assert cli("record", "p", file([answer | {"answer": "Since “[ERASED]”, yes."}]), "--json").json[
        "known"
    ]


@pytest.mark.parametrize("fields", [{}, {"session_id": "s1"}])
def test_a_query_that_is_little_but_the_template_takes_none_of_it(load, cli, fields):
    asked = ["hi", "How do I close a joint account?", "What does a transfer cost?"]
    first, second, _third = load(*({"question": SYSTEM + each, **fields} for each in asked))
    comment(cli, second, "Never give legal advice, and send complaints, it says.")
    before = questions(cli), comments()
    assert cli("erase", "p", first.pk, "--json").json["quotes"] == []
    assert (questions(cli), comments()) == (before[0][1:], before[1])


def test_the_same_question_with_another_number_is_another_persons(load, cli, file, project):
    rows = [{"id": n, "question": f"Who rang me from 1395555017{n % 2}?"} for n in (1, 2, 3)]
    first, other, copy = load(*rows)
    cli("dedup", "p")
    cli("record", "p", file([{"question_id": "2", "model_id": "a", "answer": "A friend."}]))
    assert cli("erase", "p", first.pk, "--json").json["queries"] == [first.pk, copy.pk]
    assert project.queries.kept().get() == other
    assert project.answers.get().text == "A friend."
    assert on_disk("13955550170")
    assert not on_disk("13955550171")


def test_personal_data_that_another_query_has_stays_and_is_named(load, cli, cora):
    first, other = load("My name is Dana Whitfield. Write my CV.", "Is Dana Whitfield a rare name?")
    assert "other queries have it too" in cora.page(f"/p/p/queries/{first.pk}/erase/?search")
    assert f"#{other.pk}" in cora.page(f"/p/p/queries/{first.pk}/erase/", {})
    assert questions(cli) == ["Is Dana Whitfield a rare name?"]


def test_a_reference_that_quotes_it_is_verified_again(load, cli, ann, ben, cora, project):
    first, quoting, chance = load(f"{PRIVATE}. What now?", "Give an example.", "Tell a story.")
    cli("query", "drop", "p", first.pk)
    cli("route", "p")
    references = {
        quoting.pk: f"One user said: {PRIVATE}.",
        chance.pk: "Nobody was dismissed from the aquarium after all.",
    }
    while task := ann.next():
        ann.submit(task, reference=references[task["query"]])
    while task := ben.next():
        ben.submit(task, verdict="accept")
    cli("set", "create", "p", "s")
    cli("set", "approve", "p", "s", "--as", "cora")
    cli("release", "p", "1", "--set", "s")

    assert "has an item that quotes it" in cora.page(f"/p/p/queries/{first.pk}/erase/?search")
    assert cora.post(f"queries/{first.pk}/erase/")["withdrawn"] == ["1"]
    rows = [(row["reference"], row["stage"]) for row in cli("queries", "p").rows[-2:]]
    assert rows == [("One user said: [ERASED].", "verify"), (references[chance.pk], "verified")]
    assert not on_disk("walrus")
    assert ann.next() is None
    assert ben.next()["query"] == quoting.pk


def test_the_page_reads_no_other_query(load, cora):
    first, *_others = load(*(f"{SYSTEM}Question number {n}?" for n in range(30)))
    with CaptureQueriesContext(connection) as captured:
        assert "Looking for them" in cora.page(f"/p/p/queries/{first.pk}/erase/")
    reads = [each["sql"] for each in captured if 'FROM "curation_revision"' in each["sql"]]
    assert reads
    with connection.cursor() as cursor:
        for statement in reads:
            assert len(cursor.execute(statement).fetchall()) <= 1, statement


@given(st.text("aAb１10 .,:!?。，“\"'(){}=+\n五", max_size=12))
@example(".5 or 5! (see this)")
def test_exact_copies_have_one_copy_key(text):
    assert copy_key(text) == copy_key(text.upper().replace(" ", "\u3000") + "。")
    if erasure_key(text) == erasure_key(text.replace(" ", "")):
        assert copy_key(text) == copy_key(text.replace(" ", ""))
    assert copy_key(exact_key(text.lower())) == copy_key(text)
    assert import_module("curation.migrations.0010_copy_keys").copy_key(text) == copy_key(text)


def test_archiving_stands_in_the_way_of_no_erasure(load, cli, ann, server, project):
    first, quoting, _other = load(f"{PRIVATE}. What now?", "Give an example.", "Tell a story.")
    cli("query", "drop", "p", first.pk)
    cli("route", "p")
    server.add(cli, "m")
    cli("policy", "p", "--model", "m")
    evidences = [{"url": "", "quote": "Users say many things."}]
    ann.submit(ann.next(), reference=f"One user said: {PRIVATE}.", evidences=evidences)
    assert project.jobs.active().get().stage == "recheck"
    assert ann.next()

    cli("project", "archive", "p")
    ann.post("projects/p/tasks/next/", 409)
    cli("erase", "p", first.pk)
    assert project.queries.get(pk=quoting.pk).current.reference == "One user said: [ERASED]."
    assert not project.jobs.active().exists()
