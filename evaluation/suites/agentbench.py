"""AgentBench's table of results, as its harness or its paper gives it."""

import hashlib
import math
import re
from collections.abc import Iterator, Mapping
from statistics import fmean
from typing import Any, NamedTuple

from benchwright.errors import Refused
from benchwright.notices import Notice
from curation.readers.columns import Schema, label_of, text_of
from curation.readers.reading import Cells, Parsed, Reading
from curation.readers.rows import Hints, Invalid
from curation.sources.uploads import Upload

# Each is the mean score, in percent, of the models in AgentBench's paper.
DIVISORS = {
    "OS": 10.8,
    "DB": 13.0,
    "KG": 13.9,
    "DCG": 12.0,
    "LTP": 3.5,
    "HH": 13.0,
    "WS": 30.7,
    "WB": 11.6,
}
_HARNESS_NAMES = {
    "OS": ["os"],
    "DB": ["dbbench"],
    "KG": ["kg", "knowledgegraph"],
    "DCG": ["cg", "cardgame"],
    "LTP": ["ltp"],
    "HH": ["alfworld"],
    "WS": ["webshop"],
    "WB": ["m2w", "mind2web"],
}
_SCHEMA = Schema(
    aliases={
        "model": ("model", "Agent\\Task", "agent", "model_id", "模型"),
        "stated": ("OA", "overall"),
        **{
            task: (task, *(name + end for end in ("-std", "") for name in names))
            for task, names in _HARNESS_NAMES.items()
        },
    },
    required="model",
    remedy=Notice("it needs the column model, and some of %(names)s", names=", ".join(DIVISORS)),
)
_MOST_MODELS = 1000
# Published overall scores are rounded, and so are the scores that they come from.
_ROUNDING = 0.02


class _Row(NamedTuple):
    model: str
    stated: float | None
    scores: dict[str, float]
    has_percent_sign: bool


def overall(scores: Mapping[str, float]) -> float | None:
    """None unless all eight tasks are there: the mean of some would be on another scale."""
    if scores.keys() < DIVISORS.keys():
        return None
    return round(fmean(scores[task] / divisor for task, divisor in DIVISORS.items()), 4)


def read_results(upload: Upload, encoding: str) -> tuple[dict[str, Any], list[str]]:
    """What a part stores, with scores in percent, and warnings. All rows are read, or none."""
    upload.file.seek(0)
    sha256 = hashlib.file_digest(upload.file, "sha256").hexdigest()  # type: ignore[call-overload]
    reading = Reading(upload.file, upload.name, _SCHEMA, _parse, Hints(encoding))
    rows: dict[str, _Row] = {}
    for row in reading:
        if not isinstance(row, Parsed):
            raise Refused(
                Notice(
                    "%(name)s, line %(line)s: %(reason)s.",
                    name=upload.name,
                    line=row.line,
                    reason=row.reason,
                )
            )
        if row.value.model in rows:
            raise Refused(
                Notice(
                    "%(name)s, line %(line)s: “%(model)s” is there twice.",
                    name=upload.name,
                    line=row.line,
                    model=row.value.model,
                )
            )
        rows[row.value.model] = row.value
        if len(rows) > _MOST_MODELS:
            raise Refused(
                Notice(
                    "%(name)s has more than %(most)s models.",
                    name=upload.name,
                    most=f"{_MOST_MODELS:,}",
                )
            )
    if not any(row.scores for row in rows.values()):
        raise Refused(
            Notice(
                "%(name)s has no score for any of %(names)s.",
                name=upload.name,
                names=", ".join(DIVISORS),
            )
        )
    factor = 100 if _are_fractions(list(rows.values())) else 1
    scores = {
        model: {task: round(factor * score, 4) for task, score in row.scores.items()}
        for model, row in rows.items()
    }
    warnings = list(_warnings(rows, scores))
    if factor > 1:
        warnings.append(Notice("No score is above 1, so they were read as fractions."))
    if unread := [name for name in reading.names if name not in reading.columns.values()]:
        warnings.append(
            Notice("These columns were not read: %(names)s.", names=", ".join(unread[:20]))
        )
    stored = {"format": "agentbench", "file": upload.name, "sha256": sha256, "scores": scores}
    return stored, warnings


def _parse(cells: Cells) -> list[_Row]:
    model = label_of(cells.known.get("model"), "model")
    if not model:
        raise Invalid(Notice("it names no model"))
    texts = {name: text_of(cells.known.get(name), name).strip() for name in [*DIVISORS, "stated"]}
    scores = {
        name: _number(text, cells.columns[name])
        for name, text in texts.items()
        if not re.fullmatch(r"[-–—/]*|n/a", text, re.I)
    }
    if not scores:
        raise Invalid(Notice("it has no score"))
    return [_Row(model, scores.pop("stated", None), scores, "%" in "".join(texts.values()))]


def _number(text: str, column: str) -> float:
    try:
        value = float(text.removesuffix("%"))
    except ValueError:
        value = math.nan
    if not 0 <= value <= 100:
        raise Invalid(Notice("%(column)s is not a number from 0 to 100", column=column))
    return value


def _are_fractions(rows: list[_Row]) -> bool:
    """The harness writes fractions, and the paper percentages."""
    if any(row.has_percent_sign or max(row.scores.values(), default=0) > 1 for row in rows):
        return False
    for row in rows:
        as_percentages = overall(row.scores)
        # Read as fractions, the overall score would be a hundred times as large.
        if as_percentages and row.stated is not None and row.stated < 10 * as_percentages:
            return False
    return True


def _warnings(rows: Mapping[str, _Row], scores: Mapping[str, dict[str, float]]) -> Iterator[str]:
    for model, row in rows.items():
        found = overall(scores[model])
        if 0 < max(scores[model].values(), default=0) <= 1:
            yield Notice(
                "No score of %(model)s is above 1%%. Are they fractions, unlike the others?",
                model=model,
            )
        if found is None:
            lacking = ", ".join(task for task in DIVISORS if task not in row.scores)
            yield Notice(
                "%(model)s has no overall score, as it lacks %(lacking)s.",
                model=model,
                lacking=lacking,
            )
        elif row.stated is not None and abs(found - row.stated) > _ROUNDING:
            yield Notice(
                "The file gives %(model)s %(stated)s overall; its tasks give %(found)s.",
                model=model,
                stated=f"{row.stated:g}",
                found=f"{found:.2f}",
            )
