"""Run by test_adding_a_field.py, in a copy whose items have `background` and `hints`."""

import csv
import json

import pytest
from pyarrow import parquet

from curation.models import Finding, Revision
from exports.models import ReleaseItem
from tests.compatibility.keep import KEPT
from tests.support import item, on_disk

NEW = {"background": "We keep wombats.", "hints": ["Count the burrows."]}


def edit(person, query, **fields):
    path = f"queries/{query.pk}/"
    return person.patch(path, revision=person.get(path)["revision"], **fields)


def new_fields(row):
    return {name: row[name] for name in NEW}


@pytest.fixture
def release(cli, cora, ann):
    """Verify what waits, and release all that is verified."""

    def run(version):
        while task := ann.next():
            ann.submit(task, verdict="accept")
        created = cli("set", "create", "p", f"v{version}", "--json").json
        cora.post(f"sets/{created['id']}/approve/")
        return cli("release", "p", version, "--set", f"v{version}", "--json").json["sha256"]

    return run


@pytest.fixture
def export(cli, tmp_path):
    def run(version, format, *options):
        out = tmp_path / "-".join([version, format, *options])
        cli("export", "p", version, "--out", out, "--format", format, *options)
        return out, json.loads((out / "manifest.json").read_text())

    return run


def test_a_curator_edits_and_restores_them(verified, cora, cli):
    (query,) = verified(item(2))
    key = query.current.question_key
    edited = edit(cora, query, **NEW)
    assert (new_fields(edited), edited["stage"]) == (NEW, "verify")
    assert new_fields(cli("queries", "p").rows[0]) == NEW
    assert "Count the burrows." in cora.page(f"/p/p/queries/{query.pk}/")
    query.refresh_from_db()
    assert query.current.question_key != key

    cora.post(f"queries/{query.pk}/revert/", revision=2, number=1)
    query.refresh_from_db()
    assert (query.current.hints, query.current.question_key) == ([], key)


def test_a_writer_saves_and_submits_them_and_a_verifier_is_kept_blind(load, cli, ann, ben):
    load("How many wombats live here?")
    cli("policy", "p", "--answer-first")
    cli("route", "p")
    task = ann.next()
    saved = {"reference": "Four.", **NEW}
    ann.put(f"tasks/{task['id']}/draft/", content=saved, version=0)
    assert ann.get(f"tasks/{task['id']}/draft/")["content"] == saved
    ann.submit(task, **saved)
    assert new_fields(Revision.objects.last().content.values()) == NEW
    assert new_fields(ben.next()) == {"background": "We keep wombats.", "hints": []}


def test_a_kept_query_inherits_the_answer_of_its_copy(load, cli, cora):
    question = "How many wombats live here?"
    ann_wrote = {"question": question, "reference": "Four.", "hints": NEW["hints"]}
    (kept,) = load(question)
    cora.post("projects/p/questions/", 201, **ann_wrote)
    cli("dedup", "p", "--fast")
    assert cora.get(f"queries/{kept.pk}/")["hints"] == NEW["hints"]


def test_personal_data_in_them_is_redacted(cora, project):
    mail = "nina.berg@gmail.com"
    question = "My name is Nina Berg. How many wombats live here?"
    texts = {"background": f"Nina Berg writes from {mail}.", "hints": [f"Ask Nina Berg, {mail}."]}
    query = cora.post("projects/p/questions/", 201, question=question, **texts)
    flag = Finding.objects.get(name="personal-name")
    cora.post(f"findings/{flag.pk}/replace/")
    assert new_fields(cora.get(f"queries/{query['id']}/")) == {
        "background": "[NAME] writes from [EMAIL].",
        "hints": ["Ask [NAME], [EMAIL]."],
    }


def test_erasure_empties_them_and_takes_quotes_out_of_them(verified, cora, cli, release):
    private = "Why does my quokka bite the postman on every Tuesday morning?"
    erased, quoting = verified(item(2, question=private), item(3))
    edit(cora, erased, **NEW)
    edit(cora, quoting, reference="Nine.", hints=[f"Compare: {private}"])
    release("1.0")
    assert all(map(on_disk, ["wombats", "burrows", "quokka"]))

    cli("erase", "p", erased.pk)
    assert not any(map(on_disk, ["wombats", "burrows", "quokka"]))
    assert ReleaseItem.objects.get(query=quoting).item.hints[0].startswith("Compare: [ERASED]")


def test_diff_hash_and_export_carry_them(verified, cora, cli, release, export):
    first, second, _third = verified(item(2), item(3), item(4))
    plain = release("1.0")
    edit(cora, first, background=NEW["background"])
    edit(cora, second, hints=NEW["hints"])
    assert release("1.1") != plain
    diff = cli("diff", "p", "1.0", "1.1", "--json").json
    assert diff["wording"] == diff["rescore"] == [1, 2]

    out, manifest = export("1.1", "alignbench")
    rows = [json.loads(line) for line in (out / "p-1.1.jsonl").read_text().splitlines()]
    assert [row["hints"] for row in rows] == [[], NEW["hints"], []]
    assert manifest["hash_version"] == 99
    assert {"background", "hints"} < set(manifest["hash_fields"])
    assert cli("verify", out, "--json").json["content_checked"]

    with (export("1.1", "csv")[0] / "p-1.1.csv").open(encoding="utf-8-sig") as file:
        assert [row["background"] for row in csv.DictReader(file)] == [NEW["background"], "", ""]
    table = parquet.read_table(export("1.1", "huggingface")[0] / "data/test.parquet")
    assert json.loads(table["hints"][1].as_py()) == NEW["hints"]
    warnings = export("1.1", "mt-bench")[1]["warnings"]
    assert any(warning.endswith("fields: background, hints.") for warning in warnings)
    hidden = (export("1.1", "alignbench", "--no-references")[0] / "p-1.1.jsonl").read_text()
    assert "wombats" in hidden
    assert "burrows" not in hidden


def test_a_submitted_answer_counts_until_the_question_changes(verified, cora, cli, release, file):
    asked, reworded = verified(*(item(n, kind="short", reference=str(n * n)) for n in (2, 3)))
    edit(cora, asked, background=NEW["background"])
    release("1.0")
    answers = file([{"question_id": 1, "answer": "4"}, {"question_id": 2, "answer": "9"}])
    report = cli("submission", "add", "p", "1.0", answers, "--model", "m", "--json").json
    assert report["scores"]["scored"] == 2

    edit(cora, reworded, background=NEW["background"])
    release("1.1")
    assert cli("evaluate", "p", "1.1", "--models", "m", "--json").json["scored"] == 1


def test_the_hash_and_the_export_of_the_first_version_stand(cli, export):
    kept = KEPT / "0.1.0/export"
    published = json.loads((kept / "manifest.json").read_text())
    assert cli("verify", kept, "--json").json["content_checked"]
    cli("init", "p", "--taxonomy", "alignbench")
    cli("adopt", "p", "1.0", kept / "p-1.0.jsonl")
    out, manifest = export("1.0", "alignbench")
    assert (manifest["sha256"], manifest["hash_version"]) == (published["sha256"], 1)
    assert (out / "p-1.0.jsonl").read_bytes() == (kept / "p-1.0.jsonl").read_bytes()
