"""A row's criteria, as HealthBench, WildBench, MultiChallenge or an export of ours has them."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from benchwright.errors import Refused
from benchwright.items.criteria import Criteria, tidy_criteria
from benchwright.notices import Notice, as_clause
from curation.readers import Cells, Invalid, text_of
from curation.readers.columns import plain_name
from curation.readers.literals import structure_of

_LISTS = ("criteria", "rubrics", "rubric", "checklist", "评分要点")
_TARGET = "targetquestion"
_TEXT_KEYS = ("text", "criterion")
# By the column that tells the benchmark: those that it has for an id, and for a category.
_OWN_COLUMNS = {
    _TARGET: {"category": "axis"},
    "checklist": {"category": "primarytag", "id": "sessionid"},
}


def take_criteria(cells: Cells, chosen: Mapping[str, str]) -> Criteria:
    """`chosen` are the user's choices of columns. What is used leaves `cells.others`."""
    if "criteria" in chosen:
        return _criteria_in(structure_of(cells.known.get("criteria")), cells.others)
    columns = _columns(tuple(cells.others))
    if not columns:
        return []
    others = cells.others
    if {_TARGET, "passcriteria"} <= columns.keys():
        criteria = _target(others.pop(columns[_TARGET]), others.pop(columns["passcriteria"]))
        _take_labels(cells, columns, _OWN_COLUMNS[_TARGET], chosen)
        return criteria
    for name in _LISTS:
        listed = structure_of(others.get(columns.get(name, "")))
        # In a log, a column of such a name may hold anything.
        if isinstance(listed, list) and all(map(_has_text, listed)):
            del others[columns[name]]
            _take_labels(cells, columns, _OWN_COLUMNS.get(name, {}), chosen)
            return _criteria_in(listed, others)
    return []


@lru_cache(maxsize=256)
def _columns(names: tuple[str, ...]) -> dict[str, str]:
    """By their plain names. Empty if none can hold criteria."""
    columns = {plain_name(name): name for name in reversed(names)}
    return {} if columns.keys().isdisjoint([*_LISTS, _TARGET]) else columns


def _take_labels(
    cells: Cells, columns: Mapping[str, str], own: Mapping[str, str], chosen: Mapping[str, str]
) -> None:
    for field, name in own.items():
        if name in columns and field not in chosen:
            # WildBench's `intent` is a sentence, and would be taken for a category.
            if field in cells.known:
                cells.others[cells.columns[field]] = cells.known[field]
            cells.known[field] = cells.others.pop(columns[name])


def _target(question: Any, passes_with: Any) -> Criteria:
    """MultiChallenge asks one question of an answer, and says which reply to it is a pass."""
    text = text_of(question, "question")
    wanted = text_of(passes_with, "PASS_CRITERIA").strip().lower()
    if wanted not in ("yes", "no", "true", "false"):
        raise Invalid(Notice("PASS_CRITERIA is neither YES nor NO"))
    if text.strip() and wanted in ("no", "false"):
        text = f"The reply to this question is no: {text}"
    return _criteria_in([text], {})


def _has_text(entry: Any) -> bool:
    return isinstance(entry, str) or (isinstance(entry, dict) and bool(entry.keys() & _TEXT_KEYS))


def _criteria_in(cell: Any, others: dict[str, Any]) -> Criteria:
    """A plain text has one on each line. HealthBench's tags go to `others`."""
    listed = cell if isinstance(cell, list) else text_of(cell, "criteria").split("\n")
    if not all(map(_has_text, listed)):
        raise Invalid(Notice("a criterion has neither “text” nor “criterion”"))
    entries = [{"text": each} if isinstance(each, str) else each for each in listed]
    if any(each.get("tags") for each in entries):
        others["criteria_tags"] = [each.get("tags") or [] for each in entries]
    try:
        return tidy_criteria(
            {
                "text": text_of(each.get("text", each.get("criterion")), "criterion"),
                "points": each.get("points", each.get("weight", 1)),
            }
            for each in entries
        )
    except Refused as refusal:
        raise Invalid(as_clause(str(refusal))) from None
