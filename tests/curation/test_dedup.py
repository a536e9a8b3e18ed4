import numpy as np
import pytest

from curation.dedup.guards import difference, exact_key
from curation.dedup.marking import mark_differences
from curation.dedup.matching import find_matches

ONE, PARAPHRASE = "How do I learn Python quickly?", "How can I quickly learn Python?"
LOOSE = ("What is the best way to learn English?", "What is the best method to study English?")


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("What is AI?", " what  is ＡＩ", True),
        ("你好，世界！", "你好 世界", True),
        ("3.14", "314", False),
        ("x²", "x2", False),
        ("1 2", "12", False),
        ("a+b", "a-b", False),
        ("5!", "5", False),
        ("find f'(2)", "find f(2)", False),
        ('"1"+"1"', "1+1", False),
        ("what is a[:n]", "what is a[n:]", False),
        ("if !x then", "if x then", False),
        ("若x+1=3，求x。", "若 x + 1 = 3, 求 x", True),
        ("???", "!!!", False),
    ],
)
def test_exact_copies(one, other, same):
    assert (exact_key(one) == exact_key(other)) == same


@pytest.mark.parametrize(
    ("one", "other", "why"),
    [
        ("a solid with 6 faces", "a solid with 8 faces", "number"),
        ("三角形的面积", "四角形的面积", "number"),
        ("why is it safe", "why is it not safe", "negation"),
        ("flights to Oslo", "flights to Bergen", "name"),
        ("convert miles into metres", "convert metres into miles", "order"),
        ("what does 😀 mean", "what does 😭 mean", "symbol"),
        ("if f(x)=x, find f'(2)", "if f(x)=x, find f(2)", "symbol"),
        ("what is love", "什么是爱", "language"),
        (ONE, PARAPHRASE, None),
    ],
)
def test_guards(one, other, why):
    assert difference(one, other) == why


def test_there_are_no_chains():
    angles = np.array([0, 0.35, 0.7])
    vectors = np.column_stack([np.cos(angles), np.sin(angles)]).astype(np.float32)
    first, second, third = find_matches(["a cat"] * 3, vectors, [True] * 3, 0)
    assert (first, second.index, second.merge, third) == (None, 0, True, None)


def test_differences_are_marked_by_word_or_character():
    assert mark_differences("go to Oslo", "Go to Bergen")[1] == [
        ("Go to ", False),
        ("Bergen", True),
    ]
    assert mark_differences("春天的诗", "秋天的诗")[0] == [("春", True), ("天的诗", False)]


def test_a_drop_keeps_its_match_and_score(load, cli, cora):
    kept, _copy, paraphrase, _other = load(ONE, ONE.upper(), PARAPHRASE, "Who wrote Hamlet?")
    assert cli("dedup", "p", "--json").json["merged"] == 2
    rows = [(row["dropped"], row["duplicate_of"]) for row in cli("queries", "p").rows]
    assert rows == [(None, None), ("duplicate", kept.pk), ("paraphrase", kept.pk), (None, None)]
    (drop,) = cora.get(f"queries/{paraphrase.pk}/")["drops"]
    assert drop["match"] == kept.pk
    assert 0.92 < drop["score"] < 1


def test_an_undo_survives_a_rerun(load, cli, project):
    _kept, copy, paraphrase = load(ONE, ONE, PARAPHRASE)
    cli("dedup", "p")
    for query in (copy, paraphrase):
        cli("query", "restore", "p", query.pk)
    assert cli("dedup", "p", "--json").json["merged"] == 0
    assert project.queries.kept().count() == 3


def test_the_copy_with_a_reference_is_kept(load, cli, project):
    load(ONE, {"question": ONE, "reference": "Practise."})
    cli("dedup", "p")
    assert project.queries.kept().get().current.reference == "Practise."


def test_a_new_log_is_compared_with_the_old(load, cli, project):
    kept, _other = load(ONE, "Who wrote Hamlet?")
    cli("dedup", "p")
    load(PARAPHRASE)
    cli("dedup", "p")
    assert project.queries.last().duplicate_of == kept
    assert project.vectors.count() == 3


def test_long_prompts_that_differ_late_are_not_merged(load, cli):
    opening = "Read the following report on the harbour and its many ships with care. " * 15
    load(f"{opening}then summarise.", f"{opening}then translate.")
    assert cli("dedup", "p", "--json").json["merged"] == 0


@pytest.mark.parametrize(("decision", "kept"), [("same", 1), ("different", 2)])
def test_a_person_decides_an_unsure_pair(load, cli, cora, project, decision, kept):
    first, second = load(*LOOSE)
    assert cli("dedup", "p", "--json").json["to_review"] == 1
    assert [row["similar_to"] for row in cli("queries", "p").rows] == [[second.pk], [first.pk]]
    (pair,) = cora.get("projects/p/pairs/")["results"]
    cora.page(f"/p/p/dedup/pairs/{pair['id']}/", {"decision": decision})
    cora.post(f"pairs/{pair['id']}/decide/", 409 if kept == 1 else 200, decision=decision)
    assert cli("dedup", "p", "--json").json["to_review"] == 0
    assert project.queries.kept().count() == kept


def test_work_that_a_person_has_begun_is_not_merged_away(load, cli, ann, ben, project):
    first, second = load(ONE, ONE)
    cli("route", "p")
    assert ann.next() != ben.next()
    assert cli("dedup", "p", "--json").json["merged"] == 0
    cli("pair", "same", "p", first.pk, second.pk)
    assert project.queries.kept().get() == first


def test_the_model_is_a_setting(load, cli, settings, tmp_path):
    load(ONE, PARAPHRASE)
    settings.EMBEDDING_MODEL = str(tmp_path)
    assert f"{tmp_path} cannot be" in cli("dedup", "p", status=1).err


def test_a_later_copy_gives_its_reference_to_the_kept_query(load, cli, project):
    load(ONE)
    cli("dedup", "p")
    load({"question": ONE, "reference": "Practise.", "category": "Code"})
    cli("dedup", "p")
    kept = project.queries.kept().get().current
    assert (kept.reference, kept.category) == ("Practise.", "Code")


def test_of_a_pair_the_verified_query_stays(load, cli, ann, project):
    bare, full = load(ONE, {"question": ONE, "reference": "Practise."})
    cli("route", "p")
    ann.next(kind="write")
    ann.submit(ann.next(kind="verify"), verdict="accept")
    cli("dedup", "p")
    cli("pair", "same", "p", bare.pk, full.pk)
    assert project.queries.kept().get() == full


def test_a_new_wording_lets_go_of_the_old_ones_copies(load, cli, project):
    kept, _copy = load(ONE, ONE)
    cli("dedup", "p")
    cli("query", "edit", "p", kept.pk, "--question", "Who wrote Hamlet?")
    assert cli("dedup", "p", "--json").json["merged"] == 0
    assert project.queries.kept().count() == 2


def test_a_screened_out_query_stands_for_nothing(load, cli, project):
    cli("rules", "p", "--max-length", 5)
    load(ONE)
    cli("rules", "p", "--max-length", 0)
    load({"question": ONE, "id": "2"})
    assert cli("dedup", "p", "--json").json["merged"] == 0
