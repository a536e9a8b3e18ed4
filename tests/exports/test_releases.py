import errno
import hashlib
import io
import itertools
import json
import re
import zipfile

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from curation.models import Query
from exports.manifest import write_manifest
from exports.models import ReleaseItem
from tests.exports.support import files_in, release
from tests.support import item

EVIDENCES = [{"url": "https://example.org/", "quote": "二的平方是四\u2028"}]


@pytest.fixture
def queries(verified, cli, cora):
    queries = verified(item(2, category="数学", evidences=EVIDENCES), item(3), item(4))
    cli("set", "create", "p", "s")
    return queries


def export(cli, folder, version="1.0"):
    cli("export", "p", version, "--out", folder)
    return files_in(folder)


@pytest.fixture
def out(queries, cli, tmp_path):
    release(cli)
    export(cli, tmp_path / "out")
    return tmp_path / "out"


def test_a_release_needs_a_curators_approval_and_a_new_version(queries, cli):
    assert "not approved" in cli("release", "p", "1.0", "--set", "s", status=1).err
    assert "not a curator" in cli("set", "approve", "p", "s", "--as", "ann", status=1).err
    assert release(cli)["items"] == 3
    assert "already released" in cli("release", "p", "1.0", "--set", "s", status=1).err
    assert "A version has" in cli("release", "p", "../2", "--set", "s", status=1).err


def test_the_export_is_alignbenchs_jsonl_with_a_manifest(out, cli):
    content = (out / "p-1.0.jsonl").read_bytes()
    assert json.loads(content.decode().splitlines()[0]) == {
        "question_id": 1,
        "category": "数学",
        "subcategory": "",
        "question": "What is 2 squared?",
        "reference": "4",
        "evidences": EVIDENCES,
    }
    files = json.loads((out / "manifest.json").read_text())["files"]
    assert files["p-1.0.jsonl"]["sha256"] == hashlib.sha256(content).hexdigest()
    assert cli("verify", out, "--json").json["items"] == 3


def test_a_release_never_changes_and_its_ids_last(queries, cli, verified, tmp_path):
    first = release(cli)
    before = export(cli, tmp_path / "before")
    assert release(cli, "1.0.1")["sha256"] == first["sha256"]
    cli("query", "edit", "p", queries[1].pk, "--question", "What is three squared?")
    cli("query", "drop", "p", queries[0].pk)
    verified(item(5))
    cli("set", "create", "p", "t")
    assert release(cli, "2.0", "t")["sha256"] != first["sha256"]
    assert export(cli, tmp_path / "after") == before
    lines = export(cli, tmp_path / "next", "2.0")["p-2.0.jsonl"].splitlines()
    assert [(row["question_id"], row["reference"]) for row in map(json.loads, lines)] == [
        (2, "9"),
        (3, "16"),
        (4, "25"),
    ]


def test_the_download_holds_what_export_writes(out, cora):
    response = cora.client.get(
        "/api/v1/projects/p/releases/1.0/download/", headers={"Accept": "application/zip"}
    )
    with zipfile.ZipFile(io.BytesIO(response.getvalue())) as archive:
        zipped = {name: archive.read(name) for name in archive.namelist()}
    assert zipped == {f"p-1.0/{path.name}": path.read_bytes() for path in out.iterdir()}


@pytest.mark.parametrize(
    ("name", "change", "fault"),
    [
        ("p-1.0.jsonl", lambda text: text.replace('"4"', '"5"'), "p-1.0.jsonl is changed"),
        ("p-1.0.jsonl", None, "p-1.0.jsonl is missing"),
        ("notes.txt", lambda text: "hello", "notes.txt is extra"),
        (
            "manifest.json",
            lambda text: text.replace('"items": 3', '"items": 4'),
            "manifest.json is changed",
        ),
        ("manifest.json", lambda text: "[]", "damaged"),
        ("manifest.json", None, "No such file"),
    ],
)
def test_verify_names_what_is_wrong(out, cli, name, change, fault):
    path = out / name
    if change:
        path.write_text(change(path.read_text() if path.exists() else ""))
    else:
        path.unlink()
    assert fault in cli("verify", out, status=1).err


def test_export_repeats_harmlessly_and_overwrites_nothing(out, cli):
    cli("export", "p", "1.0", "--out", out)
    (out / "p-1.0.jsonl").write_text("mine")
    assert "other files" in cli("export", "p", "1.0", "--out", out, status=1).err
    assert (out / "p-1.0.jsonl").read_text() == "mine"
    assert len(list(out.iterdir())) == 3


def test_a_damaged_release_is_not_exported(out, cli, tmp_path):
    ReleaseItem.objects.first().delete()
    assert "its hash" in cli("export", "p", "1.0", "--out", tmp_path / "a" / "b", status=1).err
    assert not (tmp_path / "a").exists()


def test_a_manifest_made_to_fit_changed_items_does_not_pass(out, cli):
    items = out / "p-1.0.jsonl"
    items.write_bytes(items.read_bytes().replace(b'"4"', b'"5"'))
    facts = json.loads((out / "manifest.json").read_bytes())
    del facts["manifest_sha256"]
    write_manifest(out, facts)
    assert "release's hash" in cli("verify", out, status=1).err


def test_a_failed_export_leaves_nothing(out, cli, tmp_path, monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("exports.manifest.write_manifest", full)
    (tmp_path / "empty").mkdir()
    for name in ("empty", "empty/a/b"):
        assert "No space" in cli("export", "p", "1.0", "--out", tmp_path / name, status=1).err
    assert list((tmp_path / "empty").iterdir()) == []


def test_a_withdrawn_release_keeps_its_history(out, cli, cora, tmp_path):
    sha256 = cora.get("projects/p/releases/1.0/")["sha256"]
    assert cli("withdraw", "p", "1.0", "--reason", "Leaked.", "--json").json["sha256"] == sha256
    assert "Leaked." in cora.page("/p/p/releases/1.0/")
    cora.post("projects/p/releases/1.0/withdraw/", 409)
    cora.get("projects/p/releases/1.0/download/", 409)
    assert "already released" in cli("release", "p", "1.0", "--set", "s", status=1).err
    cli("export", "p", "1.0", "--out", tmp_path / "again", "--withdrawn")
    assert files_in(tmp_path / "again") == files_in(out)


def test_the_card_is_made_from_the_record_and_names_nobody(load, cli, file, server, ann, ben, cora):
    load(item(2), {"id": "q3", "question": "What is 3 squared?"}, "Why?", "hello")
    ann.post("projects/p/questions/", 201, question="What is 4 squared?", reference="16")
    server.add(cli, "m")
    server.add(cli, "drafter")
    cli("draft", "p", "--model", "drafter")
    cli("difficulty", "p", "--models", "m", "--keep", 1)
    cli("route", "p")
    ann.submit(ann.next(kind="write"), reference="Nine.", started_from="draft")
    ann.submit(ann.next(kind="write"), reference="Because.")
    while task := ben.next():
        ben.submit(task, verdict="accept")
    cli("publishing", "p", "--licence", "CC-BY-4.0", "--creator", "A | lab")
    cli("set", "create", "p", "s")
    release(cli)
    card = cora.get("projects/p/releases/1.0/card/")
    record = card["record"]
    assert record["questions"] == {"real": 3, "written": 1, "adopted": 0}
    written = {"file": 1, "people": 2, "people_from_model": 1, "model": 0, "none": 0}
    assert record["references"] == {**written, "verified": 4}
    assert (record["funnel"]["read"], record["funnel"]["dropped"]) == (5, {"greeting": 1})
    for words in ("CC-BY-4.0", "log.jsonl", "| m | builtin | 4 |", r"A \| lab", record["canary"]):
        assert words in card["markdown"]
    assert not re.search(r"\b(ann|ben|cora)\b", str(card))

    cora.patch("projects/p/publishing/", name_people=True, licence="MIT")
    assert cora.get("projects/p/releases/1.0/card/") == card
    release(cli, "1.1")
    later = cora.get("projects/p/releases/1.1/card/")["record"]
    assert (later["people"], later["canary"]) == (["ann", "ben", "cora"], record["canary"])


def test_no_action_but_erasure_changes_a_release(out, queries, cli, cora, ann, file, tmp_path):
    before, stored = files_in(out), list(ReleaseItem.objects.values())
    sha256, counter = cora.get("projects/p/releases/1.0/")["sha256"], itertools.count(10)
    rubric = cli("prompt", "show", "p", "rubric").out

    cli("set", "create", "p", "t", "--from-release")

    def actions(pk, n):
        return [
            ("query", "edit", "p", pk, "--question", f"What is {n} cubed?"),
            ("query", "edit", "p", pk, "--reference", n, "--category", "数学"),
            ("query", "revert", "p", pk, 1),
            ("query", "drop", "p", pk),
            ("query", "restore", "p", pk),
            ("taxonomy", "load", "p", file('{"categories": [{"name": "数学"}]}', "t.json")),
            ("taxonomy", "rename", "p", "数学", "--to", f"Maths {n}"),
            ("prompt", "set", "p", "rubric", file(f"{rubric}\n# {n}", "rubric.toml")),
            ("publishing", "p", "--licence", n, "--name-people"),
            ("set", "remove", "p", "t", pk),
            ("set", "split", "p", "t", "--private", 0.5),
            ("set", "delete", "p", "s"),
            ("set", "approve", "p", "s", "--as", "cora"),
            ("release", "p", n, "--set", "s"),
            ("adopt", "p", n, file([{"id": 1, "question": f"Is {n} prime?"}])),
            ("erratum", "add", "p", "1.0", 2, f"Wrong {n}."),
            ("withdraw", "p", "1.0"),
            ("source", "undo", "p", queries[0].source_file_id),
            ("purge", "p"),
            ("audit", "p"),
        ]

    # One home for all the examples, so that each goes on from where the last one left it.
    @settings(max_examples=12, phases=[Phase.generate])
    @given(
        st.lists(st.tuples(st.sampled_from(queries), st.integers(0, 19)), min_size=6, max_size=6)
    )
    def meddle(steps):
        for query, which in steps:
            cli(*actions(query.pk, next(counter))[which], status=(0, 1))
        if task := ann.next(kind="verify"):
            ann.submit(task, verdict="accept")
        folder = tmp_path / f"out{next(counter)}"
        cli("export", "p", "1.0", "--out", folder, "--withdrawn")
        assert files_in(folder) == before
        assert list(ReleaseItem.objects.values()[: len(stored)]) == stored

    meddle()
    assert len({event.action for event in queries[0].project.audit_events.all()}) > 18
    cli("erase", "p", queries[0].pk)
    assert (
        "erased" in cli("export", "p", "1.0", "--out", tmp_path / "x", "--withdrawn", status=1).err
    )
    assert cora.get("projects/p/releases/1.0/")["sha256"] == sha256


def test_an_erratum_is_before_its_writer_and_its_item_is_not_lost_unseen(
    adopt, cli, ann, ben, cora
):
    adopt("1.0", item(2), item(3))
    first = Query.objects.first().pk
    assert "is its item q2" in cli("erratum", "add", "p", "1.0", first, "?", status=1).err
    cli("erratum", "add", "p", "1.0", "q2", "It is off by one.")
    cli("set", "create", "p", "next")

    def left_out():
        entries = cli("set", "show", "p", "next", "--json").json["checklist"]
        return next(entry["found"] for entry in entries if entry["name"] == "left-out")

    assert left_out() == [first]
    task = ann.next()
    above = ann.page(f"/p/p/write/{task['id']}/").partition('id="editor"')[0]
    assert "It is off by one." in above
    ann.submit(task, reference="4")
    ben.submit(ben.next(), verdict="accept")
    assert "Verified with no change" in cora.page("/p/p/errata/")
    assert "unchanged" in cli("erratum", "list", "p").out
    cli("set", "add", "p", "next", first)
    assert left_out() == []
