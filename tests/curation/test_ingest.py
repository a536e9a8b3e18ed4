import csv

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
        "history": [],
        "criteria": [],
        "criteria_origin": None,
        "asked_at": None,
        "doubt": None,
        "difficulty_answers": None,
        "id": row["id"],
        "source_id": "q3",
        "metadata": {"lang": "en"},
        "kind": "open",
        "payload": {},
        "revision": 1,
        "stage": "ingested",
        "dropped": None,
        "duplicate_of": None,
        "similar_to": [],
        "copies": 1,
        "difficulty": None,
        "difficulty_basis": None,
        "separation": None,
        "written": False,
        "reference_origin": "file",
        "flags": [],
        "language": "en",
        "redacted": [],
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
        ('{"question": null}', "question is missing"),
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


def test_the_page_previews_and_lets_the_mapping_be_changed(cora, file, project):
    assert "required" in cora.page("/p/p/ingest/", {})
    with file("a,b\nMaths,Mail x@example.org\n").open("rb") as log:
        preview = cora.pages.post("/p/p/ingest/", {"uploads": log}).url
    assert "has the columns" in cora.page(preview)
    mapping = {"question": "=b", "category": "=a"}
    assert "Mail [EMAIL]" in cora.page(preview, mapping)
    assert not project.jobs.exists()
    cora.page(preview, {**mapping, "import": ""})
    finish_jobs()
    assert project.queries.get().current.category == "Maths"
    assert "That upload was imported" in cora.page(preview)


def test_a_dry_run_shows_what_was_detected(cli, project, file):
    log = file("编号;问题;备注\n007;北京今天的天气怎么样？;x\n".encode("gbk"))
    call = ("ingest", "p", log, "--dry-run", "--map", "category=备注")
    (found,) = cli(*call, "--json").json["files"]
    assert (found["format"], found["encoding"]) == ("csv", "gb18030")
    assert found["columns"] == {"id": "编号", "question": "问题", "category": "备注"}
    outcome = cli(*call)
    assert "北京今天的天气怎么样？" in outcome.out
    assert "--encoding" in outcome.err
    assert "no column “nope”" in cli("ingest", "p", log, "--map", "reference=nope", status=1).err


def test_rejected_rows_download_redacted_and_as_text(cli, project, file, cora):
    cli("ingest", "p", file('{"question": "a"}\n=HYPERLINK(1)\n{"question": "\\u53f713812345678\n'))
    source = project.sources.get().pk
    response = cora.client.get(f"/api/v1/sources/{source}/rejections/download/")
    _header, *rows = csv.reader(response.getvalue().decode("utf-8-sig").splitlines())
    assert [(row[0], row[2]) for row in rows] == [
        ("2", "'=HYPERLINK(1)"),
        ("3", '{"question": "号[PHONE]'),
    ]
    assert "'=HYPERLINK(1)" in cli("source", "rejections", "p", source).out


def test_an_undone_import_leaves_no_trace_in_the_funnel(load, cli, project, file):
    first = load("Why is ice slippery?", "Hi", {"id": "no question"})
    load("WHY is ice slippery")
    cli("dedup", "p")
    cli("route", "p")
    assert cli("source", "undo", "p", first[0].source_file_id, "--json").json["removed"] == 2
    status = cli("status", "p", "--json").json
    assert (counts(status), status["kept"], status["routed"]) == ((1, 1, 0, 0), 1, 0)
    again = load("Why is ice slippery?")[-1]
    assert again.pk > first[-1].pk + 1


def test_an_import_that_a_person_has_worked_on_stays(load, cli, ann, cora, project):
    query, _other = load("Why?", "How?")
    cli("route", "p")
    ann.next()
    assert "worked on" in cora.post(f"sources/{query.source_file_id}/undo/", 409)["detail"]
    assert project.queries.count() == 2


def test_upload_by_api(cora, file):
    assert cora.upload("projects/p/ingest/", file(["a"]), 200, dry_run=True)["added"] == 1
    assert "is empty" in cora.upload("projects/p/ingest/", file(""), 400)["detail"]
    cora.upload("projects/p/ingest/", file(["a", "b"]), limit=1)
    assert counts(finish_jobs().result) == (1, 1, 0, 0)


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("queries/urs.csv", 1846),
        ("queries/arena-hard.jsonl", 500),
        ("queries/sharegpt-zh.jsonl", 100),
        ("queries/openai-messages.json", 40),
    ],
)
def test_real_logs_go_in_whole(cli, project, data, name, rows):
    assert counts(cli("ingest", "p", data / name, "--json").json) == (rows, rows, 0, 0)
