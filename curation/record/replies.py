"""Reading a model's reply from the formats that evaluation tools write."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from benchwright.items.finals.choices import LETTERS
from benchwright.notices import Notice
from curation.readers import Cells, Invalid, text_of
from curation.readers.literals import structure_of
from curation.readers.members import MEMBER_VALUE

ALIASES = {
    "question_id": ["question_id", "query_id", "问题编号", "编号", "_id"],
    "model_id": ["model_id", "model", "模型"],
    "answer": ["answer", "response", "回答"],
}
# What FastChat writes in place of an answer, for a failed API call and a crashed local model.
_FAILED_CALLS = ("$ERROR$", "ERROR")


class Reply(NamedTuple):
    text: str
    # Whether a number is an option's place, from 0, as in SafetyBench's `{id: index}`.
    is_place: bool = False

    def given(self, options: Sequence[str]) -> str:
        """The text, or the letter of the option that it numbers (empty if there is none)."""
        place = without_decimal_zero(self.text.strip())
        if not (self.is_place and options and re.fullmatch(r"-?[0-9]+", place)):
            return self.text
        letters = {str(at): letter for at, letter in enumerate(LETTERS[: len(options)])}
        return letters.get(place, "")


def reply_in(cells: Cells) -> Reply | None:
    if "answer" in cells.known:
        return Reply(text_of(cells.known["answer"], "answer"))
    if MEMBER_VALUE in cells.others:
        return Reply(text_of(cells.others[MEMBER_VALUE], "answer"), is_place=True)
    turn = _first_turn(structure_of(cells.others.get("choices")))
    if turn is None:
        return None
    text = text_of(turn.get("content") if isinstance(turn, dict) else turn, "answer")
    if text in _FAILED_CALLS:
        raise Invalid(
            Notice("the model's call failed (“%(text)s”), so there is no answer", text=text)
        )
    return Reply(text)


def without_decimal_zero(text: str) -> str:
    """pandas writes 1 as 1.0 once a column has an empty cell."""
    return re.sub(r"^(-?[0-9]+)\.0+$", r"\1", text)


def _first_turn(choices: Any) -> Any:
    """FastChat's judge reads the first choice, and an item is a conversation's first turn."""
    if not (isinstance(choices, list) and choices and isinstance(choices[0], dict)):
        return None
    turns = choices[0].get("turns")
    return turns[0] if isinstance(turns, list) and turns else None
