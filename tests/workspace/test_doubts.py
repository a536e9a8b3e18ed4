"""Doubt: from the panel's votes and the checks, to the queue, errata and a second verifier."""

import pytest

from benchwright.items.content import ItemContent
from benchwright.judging.votes import votes_on
from tests.support import finish_jobs, item

PANEL = ["big", "mid", "small"]
# Each key is A.
REPLIES = {"sure": "AAA", "hard": "BCD", "split": "ABB", "wrong": "CCC"}


def choice(name):
    question = f"Which of these is the {name} one?"
    return {"id": name, "question": question, "options": list("wxyz"), "answer": "A"}


@pytest.fixture
def score(cli, file):
    def run(replies):
        rows = [
            {"question_id": name, "model_id": model, "answer": answer}
            for name, answers in replies.items()
            for model, answer in zip(PANEL, answers, strict=True)
        ]
        cli("record", "p", file(rows, "replies.jsonl"))
        cli("difficulty", "p", "--models", ",".join(PANEL), "--keep", 1)

    return run


def doubts(cli):
    return {each["source_id"]: each["doubt"] for each in cli("queries", "p").rows}


def test_a_strong_models_vote_weighs_more():
    content = ItemContent(kind="choice", reference="A", payload={"options": ["x", "y"]})
    strengths = {"big": 0.95, "mid": 0.5, "small": 0.5}
    assert votes_on(content, dict(zip(PANEL, "BAA", strict=True)), strengths, {}).margin > 0
    assert votes_on(content, dict(zip(PANEL, "ABB", strict=True)), strengths, {}).margin < 0


def test_a_released_wrong_key_leads_the_queue_and_gets_an_erratum(adopt, score, cli, cora):
    easy = {f"easy {number}": "AAA" for number in range(8)}
    adopt("1.0", *map(choice, REPLIES | easy))
    assert set(doubts(cli).values()) == {None}
    score(REPLIES | easy)
    found = doubts(cli)
    assert 0 < found["sure"] < found["split"] < found["wrong"] < 1
    assert found["hard"] < found["wrong"]

    first = cora.get("projects/p/doubts/?version=1.0")["doubts"][0]
    assert (first["question_id"], first["preferred"]) == ("wrong", "C")
    assert "3 agree on another answer" in first["reasons"][0]
    assert "Open an erratum in 1.0" in cora.page("/p/p/doubts/?version=1.0")
    created = cli("set", "create", "p", "s", "--from-release", "--json").json
    checklist = cora.get(f"sets/{created['id']}/")["checklist"]
    assert (
        next(each for each in checklist if each["name"] == "doubtful")["found"][0] == first["query"]
    )

    cli("erratum", "add", "p", "1.0", "wrong", "The key is C.")
    listed = cli("doubt", "list", "p", "--release", "1.0", "--json").json["doubts"]
    assert "wrong" not in [each["question_id"] for each in listed]
    cora.patch(f"queries/{first['query']}/", revision=1, reference="C")
    finish_jobs()
    assert 0 < doubts(cli)["wrong"] < 0.05


def test_checks_add_doubt_and_a_curator_can_clear_it(load, cli, cora):
    quote = [{"quote": "Everest is 8,848 m high."}]
    wrong = item(
        1, question="How high is Everest?", reference="It is 8,884 m high.", evidences=quote
    )
    flagged, *_others = load(wrong, item(2), {"id": "none", "question": "Why is snow white?"})
    cli("audit", "p", "--fast")
    assert doubts(cli) == {"q1": 0.5, "q2": 0, "none": None}
    assert "The evidence says otherwise" in cora.page("/p/p/doubts/")
    cora.post(f"queries/{flagged.pk}/clear-doubt/", 400)
    cli("doubt", "clear", "p", flagged.pk, "The quote is out of date.")
    cli("audit", "p", "--fast")
    assert doubts(cli)["q1"] == 0


@pytest.mark.parametrize("is_verified_at_once", [False, True])
def test_a_reference_written_after_the_panel_answered_gets_its_votes(
    load, score, cli, ann, ben, is_verified_at_once
):
    load({"id": "q", "question": "What is 17 times 23?"})
    score({"q": ["It is 391.", "17 × 23 = 391", "391"]})
    cli("route", "p")
    ann.submit(ann.next(), reference="392")
    if is_verified_at_once:
        ben.submit(ben.next(), verdict="accept")
    finish_jobs()
    (listed,) = cli("doubt", "list", "p", "--json").json["doubts"]
    assert "391" in listed["preferred"]


def test_the_most_doubtful_share_gets_a_second_verifier_who_answers_first(
    load, score, cli, ann, ben
):
    load(*map(choice, REPLIES))
    score(REPLIES)
    cli("policy", "p", "--second-verifier", 0.25)
    cli("route", "p")
    while task := ann.next():
        ann.submit(task, verdict="accept")
    task = ben.next()
    assert ("wrong" in task["question"], task["reference"]) == (True, None)
    ben.submit(task, 409, verdict="accept")
    ben.post(f"tasks/{task['id']}/answer/", answer="C")
    ben.submit(task, verdict="revise", comment="It is C.")
    assert [each["stage"] for each in cli("queries", "p").rows] == [*["verified"] * 3, "adjudicate"]
