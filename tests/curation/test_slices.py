"""Choosing queries by their time and their other metadata."""

from datetime import UTC, datetime
from importlib import import_module
from urllib.parse import urlencode

import pytest
from django.apps import apps

from curation.ingest.times import time_in

ROWS = [
    {"id": "a", "feedback": "down", "渠道": "网页", "time": "2026-11-03T23:30:00-02:00", "7": 1},
    {"id": "b", "feedback": "up", "tags": ["beta", "paid"], "created_at": 1793750400},
    {"id": "c", "feedback": "down", "meta": {"surface": "ios", "pro": True}, "gen_ai.model": "m"},
]


@pytest.fixture
def rows(load):
    return load(*({"question": f"Why {row['id']}?", **row} for row in ROWS))


def test_the_list_the_api_and_the_command_take_the_same_slices(rows, cli, cora):
    slices = {
        "ac": [("where", "feedback=down")],
        "abc": [("where", "feedback=down"), ("where", "feedback=up")],
        "c": [
            ("where", "feedback=down"),
            ("where", "meta.surface=ios"),
            ("where", "meta.pro=true"),
        ],
        "a": [("where", "渠道=网页"), ("where", "7=1")],
        "b": [("where", "tags=paid")],
        "ab": [("since", "2026-11-04"), ("until", "2026-11-04")],
        "": [("where", "feedback=down' OR 1=1 --")],
    }
    for expected, conditions in slices.items():
        listed = cora.get(f"projects/p/queries/?{urlencode(conditions)}")["results"]
        printed = cli("queries", "p", *(f"--{name}={value}" for name, value in conditions)).rows
        for found in (listed, printed):
            assert "".join(row["source_id"] for row in found) == expected
        page = cora.page(f"/p/p/queries/?{urlencode(conditions)}")
        assert "".join(name for name in "abc" if f"Why {name}?" in page) == expected
    assert cora.get("projects/p/queries/?where=gen_ai.model%3Dm")["count"] == 1
    assert '<option value="feedback=down">' in cora.page("/p/p/queries/")
    assert "KEY=VALUE" in str(cora.get("projects/p/queries/?where=feedback", 400))
    assert "KEY=VALUE" in cli("queries", "p", "--where", "feedback", status=1).err


def test_a_task_shows_only_what_the_policy_names(rows, cli, ann):
    cli("route", "p")
    task = ann.next()
    assert ann.get(f"tasks/{task['id']}/")["metadata"] == {}
    cli("policy", "p", "--shown-metadata", "feedback,meta.surface")
    assert ann.get(f"tasks/{task['id']}/")["metadata"] == {"feedback": "down"}
    page = ann.page(f"/p/p/write/{task['id']}/")
    assert "feedback: down" in page
    assert "网页" not in page


@pytest.mark.parametrize(
    "text",
    ["2026-01-05T09:30:00Z", "2026-01-05 17:30:00+08:00", "2026/1/5 9:30", "1767605400123"],
)
def test_times_as_logs_write_them(text):
    assert time_in({"Created At": text}) == datetime(2026, 1, 5, 9, 30, tzinfo=UTC)
    assert time_in({"time": "01/05/2026", "date": "2026-13-01", "ts": "12"}) is None


def test_the_upgrade_gives_earlier_rows_their_time(rows, project):
    project.queries.update(asked_at=None)
    import_module("curation.migrations.0015_times_of_queries").fill_times(apps, None)
    assert [query.asked_at for query in project.queries.all()] == [row.asked_at for row in rows]
    assert rows[0].asked_at == datetime(2026, 11, 4, 1, 30, tzinfo=UTC)
