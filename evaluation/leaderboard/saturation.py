"""The items of a release that every recent model passes."""

from datetime import timedelta

import numpy as np

from evaluation.leaderboard.health import PASS
from evaluation.leaderboard.statistics import mean
from evaluation.leaderboard.tables import Table, table_keys_of
from exports.formats.item import SPLITS
from exports.models import Release

# A model is recent if it answered within this time before the newest answer.
_RECENT = timedelta(days=180)


def saturated_in(release: Release) -> dict[int, float]:
    """Their mean scores, by query. It takes two models, on each split's newest table."""
    found: dict[int, float] = {}
    for split in SPLITS:
        keys = sorted(table_keys_of(release, (split,)), key=lambda key: key.only_submissions)
        table = next((each for each in map(Table, keys) if len(each.models) > 1), None)
        if table is None:
            continue
        scores = table.scores[_recent_rows(table)].round(9)
        is_saturated = (scores >= PASS).all(0) & (len(scores) > 1)
        means = mean(scores, 0)
        found |= {table.items[at].query_id: means[at] for at in np.flatnonzero(is_saturated)}
    return found


def _recent_rows(table: Table) -> list[int]:
    """Recorded ratings have no runs, and all count."""
    if not table.runs:
        return list(range(len(table.models)))
    # Not the run's own time, which judging again makes new.
    times = {name: run.newest_answer_at or run.created_at for name, run in table.runs.items()}
    since = max(times.values()) - _RECENT
    return [row for row, name in enumerate(table.models) if times[name] >= since]
