"""Other ways to average a table's scores: by released metadata, and by what users really ask."""

import json
from collections import defaultdict
from dataclasses import replace
from typing import Any, TypedDict

import numpy as np

from benchwright.errors import Refused
from benchwright.items.criteria import clipped
from benchwright.notices import Notice
from curation.queries import traffic
from evaluation.leaderboard.statistics import Layout, figure, mean
from evaluation.leaderboard.tables import Table

TRAFFIC = "traffic"
_MOST_VALUES = 100


class Slice(TypedDict):
    # Empty for the items that have none.
    value: str
    items: int
    # By model: the mean of those items.
    scores: dict[str, float | None]


def keys_of(table: Table) -> list[str]:
    return list(table.release.record.get("metadata", []))


def slices_by(table: Table, key: str) -> list[Slice]:
    """The largest first. An item whose value is a list is in the slice of each entry."""
    if key not in keys_of(table):
        raise Refused(
            Notice(
                "This version has no metadata “%(key)s”; it has: %(known)s. `publishing "
                "--metadata` chooses what later versions have.",
                key=key,
                known=", ".join(keys_of(table)) or Notice("none"),
            )
        )
    columns = defaultdict(list)
    for column, row in enumerate(table.items):
        for value in _texts(row.item.metadata.get(key, "")):
            columns[value].append(column)
    slices: list[Slice] = []
    for value in sorted(columns, key=lambda value: (-len(columns[value]), value))[:_MOST_VALUES]:
        means = (figure(clipped(each)) for each in mean(table.scores[:, columns[value]], 1))
        scores = dict(zip(table.models, means, strict=True))
        slices.append({"value": value, "items": len(columns[value]), "scores": scores})
    return slices


def _texts(value: Any) -> set[str]:
    entries = value if isinstance(value, list) else [value]
    return {each if isinstance(each, str) else json.dumps(each) for each in entries} or {""}


def weighed_by_traffic(table: Table) -> tuple[Layout, float]:
    """Also the share of the traffic that is in the table's categories.

    A category counts by its share of the traffic, and an item within it by its copies.
    """
    project = table.release.project
    asked = traffic.by_category(project)
    # The traffic has today's labels, and a category may have been renamed since the release.
    today = dict(table.release.items.values_list("pk", "query__revision__category"))
    merged = traffic.merged_counts(project)
    copies = np.array([1.0 + merged.get(row.query_id, 0) for row in table.items])
    labels = [today[row.pk] for row in table.items]
    totals = defaultdict[str, float](float)
    for label, count in zip(labels, copies, strict=True):
        totals[label] += count
    weights = np.array([asked[label] / totals[label] for label in labels]) * copies
    if not weights.any():
        raise Refused(Notice("No question of this project's logs is in this version's categories."))
    shares = {name: weights[columns].sum() for name, columns in table.layout.categories.items()}
    layout = replace(table.layout, item_weights=copies, category_weights=shares)
    return layout, float(weights.sum() / asked.total())
