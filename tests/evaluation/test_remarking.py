"""What was marked under earlier rules is marked again, and no model is called for it."""

import re

import pytest

from benchwright.items.kinds import ITEM_KINDS
from benchwright.items.kinds.base import CheckResult, Outcome
from benchwright.judging.verdicts import Unreadable, Verdict
from tests.model_server import says
from tests.support import item

ROWS = [
    item(2),
    item(3),
    {"id": "s", "kind": "short", "question": "A proton's charge?", "reference": "1.6e-19"},
]


@pytest.fixture
def earlier_rules(server, cli):
    """A reader that takes the first number after a colon, and a check that passes anything."""

    def script(call):
        if call.model == "m":
            return says("Final answer: 3.2e-19")
        if "2 squared" in call.prompt:
            return says("综合得分：9*0.5+5*0.5=7")
        return says("因此，该回答的综合得分为4分。")

    def first_number(reply, graded):
        if number := re.search(r"：(\d)", reply):
            return Verdict(float(number[1]), {})
        raise Unreadable("No score.")

    def all_right(attempts):
        return [CheckResult(Outcome.RIGHT, "Near enough.")] * len(attempts)

    server.add(cli, "m")
    server.add(cli, "j")
    server.script = script
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("curation.inference.judges.model.READER_VERSION", 1)
        patch.setattr("benchwright.judging.judge_prompt.parse_verdict", first_number)
        patch.setattr(type(ITEM_KINDS["short"]), "version", 1)
        patch.setattr(type(ITEM_KINDS["short"]), "check", staticmethod(all_right))
        yield patch


def test_difficulty_marks_stored_replies_again(load, earlier_rules, server, cli, cora, project):
    def difficulties():
        cli("difficulty", "p", "--models", "m", "--judge", "j", "--keep", 1)
        return [row["difficulty"] for row in cli("queries", "p").rows]

    queries = load(*ROWS)
    assert difficulties() == [0.1, None, 0]
    calls = len(server.calls)
    earlier_rules.undo()
    assert difficulties() == [0.3, 0.6, 1]
    assert len(server.calls) == calls
    (answer,) = cora.get(f"queries/{queries[1].pk}/")["answers"]
    assert [rating["score"] for rating in answer["ratings"]] == [4]


def test_evaluate_marks_stored_replies_again(adopt, earlier_rules, server, cli, board):
    def scores():
        cli("evaluate", "p", "1.0", "--models", "m", "--judge", "j")
        answers = board("--answers", "m")["answers"]
        return sorted(each["score"] for each in answers if each["score"] is not None)

    adopt("1.0", *ROWS)
    assert scores() == [9, 10]
    calls = len(server.calls)
    earlier_rules.undo()
    assert scores() == [0, 4, 7]
    assert len(server.calls) == calls
