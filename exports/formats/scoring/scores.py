"""The score of one reply, and the means of many, computed as a leaderboard does."""

import logging
import threading
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from statistics import fmean
from typing import Any

from benchwright.errors import Refused
from benchwright.items.content import FIELDS
from benchwright.items.criteria import clipped
from benchwright.items.finals.algebra import Algebra
from benchwright.items.kinds import ITEM_KINDS, is_checkable, short
from benchwright.items.kinds.base import Attempt, Outcome
from benchwright.judging.verdicts import HIGHEST, LOWEST
from benchwright.llm.replies import reply_from_text
from exports.formats.item import Item

logger = logging.getLogger(__name__)

_NO_ALGEBRA = (
    "math-verify is not installed, so answers that must be compared as expressions are unscored. "
    "Run `pip install -r requirements.txt` in the export's folder."
)


@dataclass(frozen=True)
class AnswerScore:
    # Out of 10. None where the lack of a score is not the model's doing.
    score: float | None
    reason: str
    # The model's own failure: its reply is empty, cut off, or names no answer.
    failed: bool = False


INCOMPLETE = AnswerScore(None, "The item lacks what its kind needs, such as a key or tests.")


@dataclass(frozen=True)
class ScoredReply:
    """A reply that has a score, with the category and group that it is averaged in."""

    question_id: str
    kind: str
    category: str
    group: str
    score: float
    failed: bool


def item_of(facts: Mapping[str, Any]) -> Item:
    """From what an export holds of it."""
    return Item.from_dict({name: facts[name] for name in ("question_id", *FIELDS) if name in facts})


def without_reasoning(reply: str, prompt: str) -> str:
    return reply_from_text(reply, cut_at=None, prompt=prompt).text


def failure(item: Item, reason: str) -> AnswerScore:
    """The lowest score: a judge's grades start at 1. Otherwise, what earns nothing has 0."""
    return AnswerScore(LOWEST if item.needs_judge and not item.criteria else 0, reason, failed=True)


def is_incomplete(item: Item) -> bool:
    return not item.needs_judge and not is_checkable(item)


def check(item: Item, answer: str, finished: bool = True) -> AnswerScore:
    """Score an answer to an item that needs no judge."""
    kind = ITEM_KINDS[item.kind]
    try:
        (checked,) = kind.check([Attempt(item, answer, finished)])
    except Refused as error:
        return AnswerScore(None, str(error))
    if checked.outcome == Outcome.UNREADABLE:
        return failure(item, checked.reason)
    if checked.outcome == Outcome.UNCHECKED:
        return AnswerScore(None, checked.reason)
    if kind.runs_code and not kind.final(item, answer):
        return failure(item, checked.reason)
    score = HIGHEST if checked.outcome == Outcome.RIGHT else 0
    return AnswerScore(score, f"{checked.reason}\n\n{checked.output}".strip())


class _SharedAlgebra(Algebra):
    """Keeps its process. A tool hands replies over one by one, and each start takes seconds."""

    _lock = threading.Lock()

    def __exit__(self, *_error: object) -> None:
        pass

    def equal(self, *arguments: Any) -> bool | None:
        if not find_spec("math_verify"):
            raise Refused(_NO_ALGEBRA)
        with self._lock:
            return super().equal(*arguments)


def prepare_short_answers() -> None:
    """Called before the model is asked, so that a missing library shows before any cost."""
    if not find_spec("math_verify"):
        logger.warning(_NO_ALGEBRA)
    shared = _SharedAlgebra()
    short.Algebra = lambda: shared  # type: ignore[attr-defined, assignment]


def category_means(replies: Iterable[ScoredReply]) -> dict[tuple[str, str], float]:
    """By group and category. An item that was asked several times counts once."""
    samples = defaultdict(list)
    for reply in replies:
        samples[reply.group, reply.category, reply.question_id].append(reply.score)
    items = defaultdict(list)
    for (group, category, _id), scores in samples.items():
        items[group, category].append(fmean(scores))
    return {category: fmean(scores) for category, scores in items.items()}


def group_means(replies: Iterable[ScoredReply]) -> dict[str, float]:
    """The categories that have no group count together as the group ""."""
    groups = defaultdict(list)
    for (group, _category), mean in category_means(replies).items():
        groups[group].append(mean)
    return {group: fmean(means) for group, means in groups.items()}


def overall(replies: Iterable[ScoredReply]) -> float:
    return clipped(fmean(group_means(replies).values()))
