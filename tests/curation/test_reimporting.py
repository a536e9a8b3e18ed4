"""A log that is read again with other columns, and a log whose rows all have one label."""

import pytest

from curation.sources import importing
from tests.support import item

LOG = [item(n, category=name, topic=f"t{n}") for n, name in enumerate("aab", 2)]
ONE_LABEL = [item(n, category="arena-v1") for n in range(2, 5)]
MAPPINGS = [
    [],
    ["--map", "category="],
    ["--map", "category=topic"],
    ["--map", "id=", "--map", "reference="],
    ["--kind", "short"],
]


@pytest.fixture
def ingest(project, cli):
    return lambda *arguments: cli("ingest", "p", *arguments, "--json").json


def categories(project):
    return [query.current.category for query in project.queries.all()]


@pytest.mark.parametrize("first", MAPPINGS, ids=" ".join)
def test_rows_are_known_however_the_columns_are_mapped(ingest, file, first):
    log = [*LOG, LOG[0]]
    assert ingest(file(log), *first)["added"] == 4
    for number, mapping in enumerate(MAPPINGS):
        log.append(LOG[0] if number % 2 else item(10 + number, topic="new"))
        for flags in (["--dry-run"], []):
            result = ingest(file(log), *mapping, *flags)
            assert (result["added"], result["known"]) == (1, len(log) - 1)


def test_it_says_that_the_new_mapping_changed_nothing(ingest, file, project):
    ingest(file(LOG))
    assert ingest(file(LOG))["warnings"] == []
    assert "undo that import" in ingest(file(LOG), "--map", "category=")["warnings"][0]
    assert categories(project) == ["a", "a", "b"]


def test_another_question_column_makes_other_queries(ingest, file):
    ingest(file(LOG))
    assert ingest(file(LOG), "--column", "topic")["added"] == 3


def test_one_label_on_every_row_is_metadata(ingest, file, project):
    preview = ingest(file(ONE_LABEL), "--dry-run")
    assert preview["files"][0]["rows"][0]["category"] == ""
    (warning,) = ingest(file(ONE_LABEL))["warnings"]
    assert "same label in “category”" in warning
    assert preview["warnings"] == [warning]
    assert categories(project) == [""] * 3
    assert project.queries.first().metadata == {"category": "arena-v1"}
    assert ingest(file([*ONE_LABEL, item(9, category="other")]))["added"] == 1


def test_the_preview_page_says_so(cora, file):
    with file(ONE_LABEL).open("rb") as log:
        page = cora.page("/p/p/ingest/", {"uploads": log})
    assert "same label" in page


@pytest.mark.parametrize(
    ("rows", "flags"),
    [
        (ONE_LABEL, ["--map", "category=category"]),
        (ONE_LABEL[:1], []),
        ([*ONE_LABEL, item(9)], []),
        ([*ONE_LABEL, item(9, category="arena-v1", subcategory="x")], []),
        ([*ONE_LABEL, item(9, category="last")], ["--limit", 2]),
    ],
)
def test_when_the_label_stays(ingest, file, project, monkeypatch, rows, flags):
    monkeypatch.setattr(importing, "CHUNK_ROWS", 2)
    assert ingest(file(rows), *flags)["warnings"] == []
    assert categories(project)[0] == "arena-v1"


def test_a_file_for_each_category_keeps_its_label(ingest, file, project):
    def log(name, *numbers):
        return file([item(n, category=name) for n in numbers], f"{name}.jsonl")

    ingest(log("a", 2, 3), log("b", 4, 5))
    ingest(log("a", 6, 7))
    assert categories(project) == list("aabbaa")


def test_an_adopted_benchmark_keeps_its_one_label(adopt, project):
    adopt("1.0", *ONE_LABEL)
    assert categories(project) == ["arena-v1"] * 3
