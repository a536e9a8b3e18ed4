import hashlib
import io
import json
import zipfile

import pytest

from exports.manifest import write_manifest
from exports.models import ReleaseItem
from tests.support import item

EVIDENCES = [{"url": "https://example.org/", "quote": "二的平方是四\u2028"}]


@pytest.fixture
def queries(verified, cli, cora):
    queries = verified(item(2, category="数学", evidences=EVIDENCES), item(3), item(4))
    cli("set", "create", "p", "s")
    return queries


def release(cli, version="1.0", name="s"):
    cli("set", "approve", "p", name, "--as", "cora")
    return cli("release", "p", version, "--set", name, "--json").json


def export(cli, folder, version="1.0"):
    cli("export", "p", version, "--out", folder)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def out(queries, cli, tmp_path):
    release(cli)
    export(cli, tmp_path / "out")
    return tmp_path / "out"


def test_a_set_takes_only_verified_queries_and_balances_its_size(verified, load, cli):
    load("Unrouted")
    assert "would be empty" in cli("set", "create", "p", "none", status=1).err
    cli("query", "drop", "p", cli("queries", "p").rows[0]["id"])
    queries = verified(item(1, category="x"), item(2, category="x"), item(3, category="y"))
    assert cli("set", "create", "p", "all", "--json").json["items"] == 3
    cli("set", "create", "p", "two", "--size", 2)
    assert [query.sets.count() for query in queries] == [0, 2, 1, 2]


def test_a_release_needs_a_curators_approval_and_a_new_version(queries, cli):
    assert "not approved" in cli("release", "p", "1.0", "--set", "s", status=1).err
    assert "not a curator" in cli("set", "approve", "p", "s", "--as", "ann", status=1).err
    assert release(cli)["items"] == 3
    assert "already released" in cli("release", "p", "1.0", "--set", "s", status=1).err
    assert "A version has" in cli("release", "p", "../2", "--set", "s", status=1).err


def test_an_edit_voids_the_approval_even_once_it_is_verified_again(queries, cli, ann):
    cli("set", "approve", "p", "s", "--as", "cora")
    cli("query", "edit", "p", queries[0].pk, "--reference", "Four")
    assert "unverified" in cli("release", "p", "1.0", "--set", "s", status=1).err
    ann.submit(ann.next(), verdict="accept")
    assert "not approved" in cli("release", "p", "1.0", "--set", "s", status=1).err


def test_nobody_approves_what_they_have_not_seen(queries, cora):
    (seen,) = cora.get("projects/p/sets/")["results"]
    cora.call("delete", f"sets/{seen['id']}/items/{queries[0].pk}/", 204)
    cora.post(f"sets/{seen['id']}/approve/", 409, content_hash=seen["content_hash"])
    assert cora.post(f"sets/{seen['id']}/approve/")["approved"]
    assert cora.post("projects/p/releases/", 201, version="1", set="s")["items"] == 2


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
    assert len(list(out.iterdir())) == 2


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


def test_a_query_can_be_taken_out_and_put_back(queries, cli):
    for verb, size in (("remove", 2), ("add", 3)):
        assert cli("set", verb, "p", "s", queries[0].pk, "--json").json["items"] == size


def test_a_set_with_an_undecided_pair_warns(verified, cli):
    verified(item(2), item(2, id="copy"))
    cli("dedup", "p")
    assert "may be one question: 1" in cli("set", "create", "p", "s").err
