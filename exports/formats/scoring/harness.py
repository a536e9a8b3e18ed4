"""The functions that a task for lm-evaluation-harness names in its YAML."""

import json
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from benchwright.items.kinds import CODE_KINDS, ITEM_KINDS, JUDGED
from benchwright.judging.verdicts import HIGHEST
from benchwright.sandbox import jail
from exports.formats.scoring import scores, unconfined

logger = logging.getLogger(__name__)

Document = Mapping[str, str]


def prepare(documents: Any) -> Any:
    """The harness calls this before it asks the model. The documents stay as they are."""
    if any(facts["references"] and facts["kind"] == "short" for facts in _facts(documents)):
        scores.prepare_short_answers()
    return documents


def prepare_with_code(documents: Any) -> Any:
    """Stops the run if its code could not be tested. It runs none that a model wrote."""
    try:
        jail.require()
    except jail.Unavailable:
        logger.warning("bubblewrap does not work here, so the model's code runs with no sandbox.")
        unconfined.replace_bubblewrap()
    for item in map(scores.item_of, _facts(documents)):
        ITEM_KINDS[item.kind].require(item.payload)
    return prepare(documents)


def score(document: Document, replies: Sequence[str]) -> dict[str, Any]:
    """Runs no code, so its task needs no consent."""
    return _metrics(document, replies[0], left_out={*JUDGED, *CODE_KINDS})


def score_with_code(document: Document, replies: Sequence[str]) -> dict[str, Any]:
    return _metrics(document, replies[0], left_out=set(JUDGED))


def overall(replies: Sequence[Mapping[str, Any]]) -> float:
    return scores.overall(scores.ScoredReply(**reply) for reply in replies)


def total(counts: Sequence[int]) -> int:
    return sum(counts)


def _metrics(document: Document, reply: str, left_out: set[str]) -> dict[str, Any]:
    facts = json.loads(document["scoring"])
    item = scores.item_of(facts)
    if not facts["references"] or item.kind in left_out or scores.is_incomplete(item):
        return {"unscored": 1}
    # The harness does not say whether a reply was cut off, so each is read as a finished one.
    answer = scores.without_reasoning(reply, item.prompt)
    result = scores.check(item, answer) if answer else scores.failure(item, "The reply is empty.")
    if result.score is None:
        logger.warning("Item %s is unscored: %s", item.question_id, result.reason)
        return {"unscored": 1}
    right = float(result.score == HIGHEST)
    metrics: dict[str, Any] = {"exact_match": right, "failed": int(result.failed), "unscored": 0}
    kinds = facts["kinds_in_split"]
    if len(kinds) > 1:
        metrics[f"exact_match_{item.kind}"] = right
    # With a kind left out, it would not be the leaderboard's overall score.
    if left_out.isdisjoint(kinds):
        scored = scores.ScoredReply(
            str(item.question_id),
            item.kind,
            item.category,
            facts["group"],
            result.score,
            result.failed,
        )
        metrics["overall"] = asdict(scored)
    return metrics


def _facts(documents: Iterable[Document]) -> Iterator[dict[str, Any]]:
    return (json.loads(document["scoring"]) for document in documents)
