"""From a file's cells to answers and ratings."""

import math
import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import IO, Any

from benchwright.judging import builtin
from benchwright.judging.raters import CHECKER
from benchwright.text import fold
from curation.readers import Hints, Invalid, Reading, Schema, label_of, text_of
from curation.readers.reading import Cells
from curation.record.ids import ncb_part

SCHEMA = Schema(
    aliases={
        "question_id": ["question_id", "query_id", "问题编号", "编号", "_id"],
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
    # How often the file has had this very answer, this time included.
    occurrence: int = 1
    # The id that `adopt` gave the item, if its benchmark has files that repeat ids.
    long_id: str = ""


def read_records(
    file: IO[bytes], name: str, *, encoding: str, model: str = ""
) -> Reading[RecordRow]:
    seen, (owner, part) = Counter[int](), ncb_part(name)

    def parse(cells: Cells) -> list[RecordRow]:
        named = {"model_id": cells.known.get("model_id") or model or owner}
        row = _parse(cells.known | named)
        if row.answer is None:
            return [row]
        seen[key := hash((row.question_id, row.model, row.answer))] += 1
        return [replace(row, occurrence=seen[key], long_id=part and f"{part}-{row.question_id}")]

    return Reading(file, name, SCHEMA, parse, Hints(encoding))


def _parse(known: dict[str, Any]) -> RecordRow:
    cells = {
        field: label_of(known.get(field), field) for field in SCHEMA.aliases.keys() - {"answer"}
    }
    for field in ("question_id", "model_id"):
        if not cells[field]:
            raise Invalid(f"{field} is missing")
    rating = _rating(cells) if cells["rater"] or cells["score"] else None
    answer = text_of(known["answer"], "answer") if "answer" in known else None
    if rating is None and answer is None:
        raise Invalid("it has neither an answer nor a rater and a score")
    return RecordRow(cells["question_id"], cells["model_id"], answer, rating)


def _rating(cells: dict[str, str]) -> Score:
    if not cells["rater"]:
        raise Invalid("the score has no rater")
    if cells["rater"] in (builtin.NAME, CHECKER):
        raise Invalid(f"the rater name “{cells['rater']}” belongs to the local judge")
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
