"""What each released version made still opens, and none of its names is gone."""

import json
import tarfile
import zipfile

import pytest
from django.conf import settings

from tests.compatibility.keep import KEPT, read
from tests.compatibility.surface import api_names, command_names
from tests.flows.product import Product

pytestmark = pytest.mark.parametrize("kept", sorted(KEPT.iterdir()), ids=lambda path: path.name)


def with_each_alternative(lines):
    """An argument that took `a|b` may come to take `a|b|c`."""
    parts = (line.rpartition(" ") for line in lines)
    return {f"{start} {word}" for start, _, last in parts for word in last.split("|")}


def losses(old, new, path=""):
    """A later version may add keys, and entries at the end of a set's checklist."""
    if path.endswith("/checklist") and isinstance(new, list):
        new = new[: len(old)]
    if isinstance(old, dict) and isinstance(new, dict):
        return [
            each for key in old for each in losses(old[key], new.get(key, ...), f"{path}/{key}")
        ]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [each for pair in zip(old, new, strict=True) for each in losses(*pair, path)]
    return [] if old == new else [(path, old, new)]


@pytest.mark.parametrize("source", ["home", "backup"])
def test_its_data_opens_whole(kept, source, tmp_path):
    product = Product(tmp_path)
    if source == "backup" and settings.POSTGRESQL:
        product.use(settings.POSTGRESQL)
    if source == "home":
        with tarfile.open(kept / "home.tar.gz") as archive:
            archive.extractall(product.home, filter="data")
    else:
        product.run("restore", kept / "backup.zip")
    readings = json.loads((kept / "readings.json").read_text())
    assert losses(readings, read(product, readings)) == []
    manifest = json.loads(zipfile.Path(kept / "backup.zip", "manifest.json").read_text())
    for table, facts in manifest["tables"].items():
        assert facts["rows"] or kept.name == "0.1.0", f"Keep a row of {table}."
        assert product.sql(f"SELECT count(*) FROM {table}")[0][0] >= facts["rows"], table
    ((waiting,),) = product.sql(
        "SELECT id FROM benchwright_job WHERE state = 'queued' AND stage = 'ingest'"
    )
    product.sql("UPDATE benchwright_job SET state = 'cancelled' WHERE state = 'queued'")
    assert product.run("job", "resume", waiting, "--json").json["added"] == 1
    product.run("export", "p", "1.0", "--out", "out")
    (items,) = (kept / "export").glob("*.jsonl")
    assert (tmp_path / "out" / items.name).read_bytes() == items.read_bytes()
    product.close()


def test_its_export_verifies_and_is_adopted(kept, project, cli):
    cli("verify", kept / "export")
    assert cli("adopt", "p", "1.0", *(kept / "export").glob("*.jsonl"), "--json").json["items"] == 1


def test_no_name_is_dropped(kept, client, db):
    commands = (kept / "commands.txt").read_text().splitlines()
    assert with_each_alternative(commands) - with_each_alternative(command_names()) == set()
    then = api_names(json.loads((kept / "openapi.json").read_text()))
    assert "post /api/v1/tasks/{id}/submit/ request .verdict=accept" in then
    assert then - api_names(client.get("/api/v1/schema/?format=json").json()) == set()
