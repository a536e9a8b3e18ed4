"""Two versions' tables side by side: what they share, and what a model's change came from."""

from functools import cached_property
from typing import TypedDict

import numpy as np

from evaluation.leaderboard.statistics import Array, figure
from evaluation.leaderboard.tables import Table
from evaluation.trend.linking import Link
from exports.diff.comparing import edits_between

# The settings of a run by which a model is another one under the same name.
_IDENTITY = ("pin", "system_prompt", "temperature", "own_temperature", "max_tokens")


class Change(TypedDict):
    since: str
    total: float | None
    # These three add up to it. One that the stored scores cannot show is None.
    items: float | None
    judge: float | None
    model: float | None


class Pair:
    def __init__(self, old: Table, new: Table) -> None:
        self.old = old
        self.new = new

    @cached_property
    def shared(self) -> dict[int, int]:
        """For each new item that asks and expects what it did, its old column."""
        before = {row.query_id: (column, row) for column, row in enumerate(self.old.items)}
        return {
            column: before[row.query_id][0]
            for column, row in enumerate(self.new.items)
            if row.query_id in before
            and "wording" not in edits_between(before[row.query_id][1].item, row.item)
        }

    @property
    def has_one_judge(self) -> bool:
        old, new = self.old.key, self.new.key
        pins = {key.board and key.board.pin for key in (old, new)}
        is_unjudged = len(self.new.checked_items) == len(self.new.items) and None not in pins
        before = _rule_versions(self.old)
        now = _rule_versions(self.new)
        if any(before[name] != now[name] for name in before.keys() & now.keys()):
            return False
        return is_unjudged or (old.judge == new.judge and len(pins) == 1)

    @cached_property
    def anchors(self) -> list[str]:
        """The models that were scored on both, and were not changed in between."""
        both = (name for name in self.new.models if name in self.old.models)
        return [
            name
            for name in both
            if is_measured(self.old, name) and is_measured(self.new, name)
            if self.has_answered_new_items(name)
            if _identity(self.old, name) == _identity(self.new, name)
        ]

    def has_answered_new_items(self, model: str) -> bool:
        """Whether it has at least half as many scores on them as the model that has most."""
        scores = np.delete(self.new.scores, list(self.shared), axis=1)
        counts = (~np.isnan(scores)).sum(1)
        return bool(2 * counts[self.new.models.index(model)] >= counts.max())

    @cached_property
    def link(self) -> Link:
        old, new = self.old, self.new
        return Link(
            old_anchors=old.scores[[old.models.index(name) for name in self.anchors]],
            new_anchors=new.scores[[new.models.index(name) for name in self.anchors]],
            old_categories=[row.item.category for row in old.items],
            new_categories=[row.item.category for row in new.items],
            shared=self.shared,
            weights=new.layout.parts(len(new.items)),
        )

    def change_of(self, model: str, total: float) -> Change:
        """On the shared items, the same answer can differ only by the judge."""
        gaps, same_answer = self._gaps(model)
        judge = 0.0 if self.has_one_judge else self._mean(np.where(same_answer, gaps, np.nan))
        if np.isnan(judge):
            # This model answered afresh, so the others must show how the judges differ.
            others = [self._gaps(name) for name in self.anchors]
            known = [gap for own, same in others for gap in own[same] if not np.isnan(gap)]
            judge = float(np.mean(known)) if known else np.nan
        on_shared = self._mean(gaps)
        return {
            "since": self.old.release.version,
            "total": figure(total),
            "items": figure(total - on_shared),
            "judge": figure(judge),
            "model": figure(on_shared - judge),
        }

    def _gaps(self, model: str) -> tuple[Array, np.ndarray]:
        """For each shared item: its new score less its old, and whether the answer is the same."""
        gaps = []
        same = []
        for column, old_column in self.shared.items():
            now = self.new.score_of(model, self.new.items[column])
            then = self.old.score_of(model, self.old.items[old_column])
            gaps.append(
                np.nan if now.score is None or then.score is None else now.score - then.score
            )
            same.append(now.answer is not None and now.answer == then.answer)
        return np.array(gaps, dtype=float), np.array(same, dtype=bool)

    def _mean(self, gaps: Array) -> float:
        known = ~np.isnan(gaps)
        weights = self.link.weights[list(self.shared)][known]
        return float(gaps[known] @ weights / weights.sum()) if known.any() else np.nan


def is_measured(table: Table, model: str) -> bool:
    """Whether it has at least half as many scores as the model that has most."""
    if model not in table.models:
        return False
    counts = (~np.isnan(table.scores)).sum(1)
    own = counts[table.models.index(model)]
    return bool(own and 2 * own >= counts.max())


def _rule_versions(table: Table) -> dict[str, str]:
    """Of the prompt for criteria, and of the rules for each kind that a machine checks."""
    checks = table.key.board.checks if table.key.board else ""
    entries = (each.split() for each in checks.split(", ") if each)
    return {name: version for name, version, *_shots in entries}


def _identity(table: Table, model: str) -> list[object]:
    run = table.runs.get(model)
    return [run and run.settings.get(name) for name in _IDENTITY]
