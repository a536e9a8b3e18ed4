import pytest
from django.conf import settings

from tests.support import finish_jobs, item


def counts(result):
    return tuple(result[key] for key in ("read", "added", "known", "rejected"))


def test_every_row_is_accounted_for(cli, project, file, cora):
    log = file('{"question": "a"}\nbroken\n{"question": "a"}\n')
    outcome = cli("ingest", "p", log, "--json")
    assert counts(outcome.json) == (3, 2, 0, 1)
    assert "line 2" in outcome.err
    (rejection,) = cora.get(f"sources/{project.sources.get().pk}/rejections/")["results"]
    assert (rejection["line"], rejection["excerpt"]) == (2, "broken")


def test_a_renamed_or_grown_file_adds_only_what_is_new(cli, project, file):
    cli("ingest", "p", file(["a", "a", "b"]))
    grown = file(["a", "a", "b", "a", "c"], "other.txt")
    assert counts(cli("ingest", "p", grown, "--json").json) == (5, 2, 3, 0)


def test_a_row_brings_its_fields_along(load, cli):
    evidences = [{"url": "https://example.org/", "quote": "q"}]
    load(item(3, category="Maths", subcategory="Powers", evidences=evidences, lang="en"))
    (row,) = cli("queries", "p").rows
    assert row == {
        **item(3, category="Maths", subcategory="Powers", evidences=evidences),
        "id": row["id"],
        "source_id": "q3",
        "metadata": {"lang": "en"},
        "revision": 1,
        "stage": "ingested",
        "dropped": None,
        "duplicate_of": None,
        "similar_to": [],
        "difficulty": None,
        "difficulty_basis": None,
        "flags": [],
    }


def test_nul_and_lone_surrogates_are_replaced(load, cli):
    load({"question": "a\0b\ud800", "x\udfff": ["\0"]})
    assert cli("queries", "p").rows[0]["question"] == "a\ufffdb\ufffd"


def test_the_limit_spans_files_and_a_dry_run_writes_nothing(cli, project, file):
    call = ("ingest", "p", file(["a", "b"]), file(["c", "d"], "2.jsonl"), "--limit", 3, "--json")
    assert counts(cli(*call, "--dry-run").json) == (3, 3, 0, 0)
    assert not project.jobs.exists()
    assert counts(cli(*call).json) == (3, 3, 0, 0)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("id,question\n", "has no rows"),
        ("a,b\n1,2\n", "“a”, “b”; name the one that holds the question with --column"),
        ('{"question": \n', "line 1"),
        ('[{"question": "a"},', "ends early"),
        ('{"question": ""}', "missing or empty"),
        (b"PK\x03\x04", "Excel"),
        (b"\x1f\x8b\x08", "gzip"),
    ],
)
def test_a_bad_file_gets_one_sentence_and_nothing_is_written(cli, project, file, content, cause):
    error = cli("ingest", "p", file(["fine"]), file(content, "bad"), status=1).err
    assert cause in error
    assert error.count("\n") == 1
    assert not project.jobs.exists()
    assert not (settings.MEDIA_ROOT / "uploads" / str(project.pk)).exists()


def test_a_missing_file_or_project_is_named(cli, project, file, tmp_path):
    assert "No such file" in cli("ingest", "p", tmp_path / "gone", status=1).err
    assert "“q”" in cli("ingest", "q", file(["a"]), "--json", status=1).json["error"]
    cli("ingest", "p", file(["a"]), "--limit", 0, status=2)


def test_upload_by_page(cora, file):
    with file("a,b\n1,2\n").open("rb") as log:
        assert "has the columns" in cora.page("/p/p/ingest/", {"uploads": log})
        log.seek(0)
        cora.page("/p/p/ingest/", {"uploads": log, "column": "b"})
    assert "required" in cora.page("/p/p/ingest/", {})
    assert finish_jobs().result["added"] == 1


def test_upload_by_api(cora, file):
    assert cora.upload("projects/p/ingest/", file(["a"]), 200, dry_run=True)["added"] == 1
    assert "is empty" in cora.upload("projects/p/ingest/", file(""), 400)["detail"]
    cora.upload("projects/p/ingest/", file(["a", "b"]), limit=1)
    assert counts(finish_jobs().result) == (1, 1, 0, 0)


@pytest.mark.parametrize(
    ("name", "rows"),
    [("queries/urs.csv", 1846), ("queries/arena-hard.jsonl", 500), ("alignbench/v1.1.jsonl", 683)],
)
def test_real_logs_go_in_whole(cli, project, data, name, rows):
    assert counts(cli("ingest", "p", data / name, "--json").json) == (rows, rows, 0, 0)
