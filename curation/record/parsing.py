"""From a file's cells to answers and ratings."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Any

from benchwright.judging import builtin
from benchwright.text import fold
from curation.readers import Hints, Invalid, Reading, Schema, label_of, text_of

SCHEMA = Schema(
    aliases={
        "question_id": ["question_id", "query_id", "问题编号", "编号"],
        "model_id": ["model_id", "model", "模型"],
        "answer": ["answer", "response", "回答"],
        "rater": ["rater", "评分者"],
        "score": ["score", "分数", "评分"],
        "max_score": ["max_score", "满分"],
    },
    required="question_id",
    remedy="it needs question_id and model_id, with answer, or with rater and score",
)
DEFAULT_MAX_SCORE = 10.0


@dataclass(frozen=True, slots=True)
class Score:
    rater: str
    score: float
    max_score: float


@dataclass(frozen=True, slots=True)
class RecordRow:
    """An answer, a rating, or both."""

    question_id: str
    model: str
    answer: str | None
    rating: Score | None


def read_records(
    file: IO[bytes], name: str, *, encoding: str, clean: Callable[[str], str]
) -> Reading[RecordRow]:
    """`clean` redacts the answers, which may repeat what their questions said."""
    return Reading(file, name, SCHEMA, lambda cells: [_parse(cells.known, clean)], Hints(encoding))


def _parse(known: dict[str, Any], clean: Callable[[str], str]) -> RecordRow:
    cells = {
        field: label_of(known.get(field), field) for field in SCHEMA.aliases.keys() - {"answer"}
    }
    for field in ("question_id", "model_id"):
        if not cells[field]:
            raise Invalid(f"{field} is missing")
    rating = _rating(cells) if cells["rater"] or cells["score"] else None
    answer = clean(text_of(known["answer"], "answer")) if "answer" in known else None
    if rating is None and answer is None:
        raise Invalid("it has neither an answer nor a rater and a score")
    return RecordRow(cells["question_id"], cells["model_id"], answer, rating)


def _rating(cells: dict[str, str]) -> Score:
    if not cells["rater"]:
        raise Invalid("the score has no rater")
    if cells["rater"] == builtin.NAME:
        raise Invalid(f"the rater name “{builtin.NAME}” belongs to the local judge")
    score = _number(cells["score"], "score")
    top = _number(cells["max_score"], "max_score") if cells["max_score"] else DEFAULT_MAX_SCORE
    if top <= 0 or not 0 <= score <= top:
        raise Invalid(f"the score {score:g} is not between 0 and a max_score of {top:g}")
    return Score(cells["rater"], score, top)


def _number(text: str, what: str) -> float:
    text = fold(text)
    # "7,5" can only be a decimal comma; "7,500" could be either, and is refused.
    spelled = text.replace(",", ".") if re.fullmatch(r"\d+,\d{1,2}", text) else text
    try:
        number = float(spelled)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise Invalid(f"the {what} “{text}” is not a number")
    return number
