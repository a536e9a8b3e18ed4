"""The functions that a task for lm-evaluation-harness names in its YAML."""

import json
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from benchwright.items.kinds import CODE_KINDS, ITEM_KINDS, JUDGED
from benchwright.judging.verdicts import HIGHEST
from benchwright.sandbox import jail
from exports.formats.scoring import marks, unconfined

logger = logging.getLogger(__name__)

Document = Mapping[str, str]


def prepare(documents: Any) -> Any:
    """The harness calls this before it asks the model. The documents stay as they are."""
    if any(facts["references"] and facts["kind"] == "short" for facts in _facts(documents)):
        marks.prepare_short_answers()
    return documents


def prepare_with_code(documents: Any) -> Any:
    """Stops the run if its code could not be tested. It runs none that a model wrote."""
    try:
        jail.require()
    except jail.Unavailable:
        logger.warning("bubblewrap does not work here, so the model's code runs with no sandbox.")
        unconfined.replace_bubblewrap()
    for item in map(marks.item_of, _facts(documents)):
        ITEM_KINDS[item.kind].require(item.payload)
    return prepare(documents)


def score(document: Document, replies: Sequence[str]) -> dict[str, Any]:
    """Runs no code, so its task needs no consent."""
    return _metrics(document, replies[0], left_out={*JUDGED, *CODE_KINDS})


def score_with_code(document: Document, replies: Sequence[str]) -> dict[str, Any]:
    return _metrics(document, replies[0], left_out=set(JUDGED))


def overall(replies: Sequence[Mapping[str, Any]]) -> float:
    return marks.overall(marks.Scored(**reply) for reply in replies)


def total(counts: Sequence[int]) -> int:
    return sum(counts)


def _metrics(document: Document, reply: str, left_out: set[str]) -> dict[str, Any]:
    facts = json.loads(document["scoring"])
    item = marks.item_of(facts)
    if not facts["references"] or item.kind in left_out or marks.is_incomplete(item):
        return {"unscored": 1}
    # The harness does not say whether a reply was cut off, so each is read as a finished one.
    answer = marks.without_reasoning(reply, item.prompt)
    mark = marks.check(item, answer) if answer else marks.failure(item, "The reply is empty.")
    if mark.score is None:
        logger.warning("Item %s is unscored: %s", item.question_id, mark.reason)
        return {"unscored": 1}
    right = float(mark.score == HIGHEST)
    metrics: dict[str, Any] = {"exact_match": right, "failed": int(mark.failed), "unscored": 0}
    kinds = facts["kinds_in_split"]
    if len(kinds) > 1:
        metrics[f"exact_match_{item.kind}"] = right
    # With a kind left out, it would not be the leaderboard's overall score.
    if left_out.isdisjoint(kinds):
        scored = marks.Scored(
            str(item.question_id), item.kind, item.category, facts["group"], mark.score, mark.failed
        )
        metrics["overall"] = asdict(scored)
    return metrics


def _facts(documents: Iterable[Document]) -> Iterator[dict[str, Any]]:
    return (json.loads(document["scoring"]) for document in documents)
