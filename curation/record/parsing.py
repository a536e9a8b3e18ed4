"""From a file's cells to answers and ratings."""

import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import IO, Any

from benchwright.items.criteria import CriterionVerdict
from benchwright.judging import builtin
from benchwright.judging.raters import CHECKER
from benchwright.notices import Notice
from benchwright.text import fold
from curation.readers import Hints, Invalid, Reading, Schema, label_of
from curation.readers.literals import structure_of
from curation.readers.reading import Cells
from curation.record.ids import ncb_part
from curation.record.replies import ALIASES, Reply, reply_in, without_decimal_zero

SCHEMA = Schema(
    aliases={
        **ALIASES,
        "rater": ["rater", "评分者"],
        "score": ["score", "分数", "评分"],
        "max_score": ["max_score", "满分"],
        "criterion": ["criterion", "要点"],
        "met": ["met", "criteria_met", "是否满足"],
    },
    required="question_id",
    remedy=Notice("it needs question_id and model_id, with answer, or with rater and score"),
    takes_members=True,
)
DEFAULT_MAX_SCORE = 10.0
JUDGE_FAILED = Notice("the judge gave no score (-1)")

# Where a row may repeat its question: AlignBench's, our exports', and FastChat's judgments.
_QUOTING_COLUMNS = ("question", "prompt", "user_prompt")
_MET = {
    **dict.fromkeys(["true", "yes", "y", "1", "met", "是", "满足"], True),
    **dict.fromkeys(["false", "no", "n", "0", "not met", "否", "不满足"], False),
}


@dataclass(frozen=True, slots=True)
class RecordedRating:
    rater: str
    score: float
    max_score: float
    verdicts: list[CriterionVerdict] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class MetCriterion:
    # From 1.
    number: int
    met: bool


@dataclass(frozen=True, slots=True)
class RecordRow:
    """An answer, a rating, or both."""

    question_id: str
    model: str
    reply: Reply | None
    # Empty unless the row is a rating, or a failed attempt at one.
    rater: str
    rating: RecordedRating | None
    # Text that holds the question, if the row has any.
    quote: str = ""
    # How often the file has had this very answer, this time included.
    occurrence: int = 1
    # The id that `adopt` gave the item, if its benchmark has files that repeat ids.
    long_id: str = ""
    # Whether a later row of the file takes its place.
    superseded: bool = False
    # In the place of a rating.
    criterion: MetCriterion | None = None

    @property
    def judge_failed(self) -> bool:
        return bool(self.rater) and self.rating is None and self.criterion is None


def read_records(
    file: IO[bytes],
    name: str,
    *,
    encoding: str,
    model: str = "",
    rater: str = "",
    finish: Callable[[RecordRow], RecordRow] = lambda row: row,
) -> Reading[RecordRow]:
    seen = Counter[int]()
    named_model, part = ncb_part(name)

    def parse(cells: Cells) -> list[RecordRow]:
        row = _parse(cells, model or named_model, rater)
        if row.reply is not None:
            key = hash((row.question_id, row.model, row.reply.text))
            seen[key] += 1
            long_id = f"{part}-{row.question_id}" if part else ""
            row = replace(row, occurrence=seen[key], long_id=long_id)
        return [finish(row)]

    return Reading(file, name, SCHEMA, parse, Hints(encoding))


def _parse(cells: Cells, default_model: str, default_rater: str) -> RecordRow:
    labels = {
        name: label_of(cells.known.get(name), name)
        for name in SCHEMA.aliases
        if name not in ("answer", "criterion")
    }
    # Beside a score, a column of this name may hold any text.
    labels["criterion"] = str(cells.known.get("criterion") or "").strip()
    if not labels["question_id"]:
        raise Invalid(Notice("question_id is missing"))
    if {"model_1", "model_2"} <= cells.others.keys() and not labels["model_id"]:
        raise Invalid(Notice("it compares two models, and only a score for one can be recorded"))
    model = labels["model_id"] or label_of(default_model, "model")
    if not model:
        raise Invalid(Notice("model_id is missing; --model gives one"))
    reply = reply_in(cells)
    if labels["criterion"].isdecimal() or labels["met"]:
        rater = _checked_rater(labels["rater"] or label_of(default_rater, "rater"))
        criterion = _criterion(labels)
        return RecordRow(labels["question_id"], model, reply, rater, None, criterion=criterion)
    has_no_rater_column = bool(labels["score"]) and not labels["rater"]
    if has_no_rater_column:
        labels["rater"] = label_of(default_rater or _judge_in(cells), "rater")
        _require_first_turn(cells)
    rating = None
    failed = has_no_rater_column and labels["rater"] and _number(labels["score"], "score") == -1
    if (labels["rater"] or labels["score"]) and not failed:
        rating = _rating(labels)
    if not labels["rater"] and reply is None:
        raise Invalid(Notice("it has neither an answer nor a rater and a score"))
    quotes = (cells.others.get(name) for name in _QUOTING_COLUMNS)
    quote = next((text for text in quotes if isinstance(text, str)), "")
    return RecordRow(labels["question_id"], model, reply, labels["rater"], rating, quote)


def _judge_in(cells: Cells) -> Any:
    """FastChat writes the judge's name, and then that of its prompt."""
    judge = structure_of(cells.others.get("judge"))
    return judge[0] if isinstance(judge, list) and judge else ""


def _require_first_turn(cells: Cells) -> None:
    turn = without_decimal_zero(str(cells.others.get("turn")))
    if turn.isdecimal() and turn not in ("0", "1"):
        raise Invalid(
            Notice(
                "it scores turn %(turn)s, and an item is a conversation's first turn",
                turn=turn[:10],
            )
        )


def _checked_rater(rater: str) -> str:
    if not rater:
        raise Invalid(Notice("the score has no rater; --rater gives one"))
    if rater in (builtin.NAME, CHECKER):
        raise Invalid(Notice("the rater name “%(rater)s” belongs to the local judge", rater=rater))
    return rater


def _criterion(cells: dict[str, str]) -> MetCriterion:
    number = without_decimal_zero(fold(cells["criterion"]))
    if not re.fullmatch("[0-9]{1,4}", number):
        raise Invalid(Notice("“met” needs the number of a criterion, from 1"))
    said = without_decimal_zero(fold(cells["met"]))
    if said not in _MET:
        raise Invalid(Notice("“met” is “%(text)s”, and neither true nor false", text=said))
    return MetCriterion(int(number), _MET[said])


def _rating(cells: dict[str, str]) -> RecordedRating:
    _checked_rater(cells["rater"])
    score = _number(cells["score"], "score")
    top = _number(cells["max_score"], "max_score") if cells["max_score"] else DEFAULT_MAX_SCORE
    if top <= 0 or not 0 <= score <= top:
        raise Invalid(
            Notice(
                "the score %(score)s is not between 0 and a max_score of %(top)s",
                score=f"{score:g}",
                top=f"{top:g}",
            )
        )
    return RecordedRating(cells["rater"], score, top)


def _number(text: str, what: str) -> float:
    text = fold(text)
    # "7,5" can only be a decimal comma; "7,500" could be either, and is refused.
    spelled = text.replace(",", ".") if re.fullmatch(r"\d+,\d{1,2}", text) else text
    try:
        number = float(spelled)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise Invalid(Notice("the %(what)s “%(text)s” is not a number", what=what, text=text))
    return number
