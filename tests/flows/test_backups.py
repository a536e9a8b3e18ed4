import inspect
import json
import re
import sys
import zipfile

import pytest
from django.apps import apps
from django.conf import settings
from django.db.migrations.loader import MigrationLoader

from benchwright.backups.layout import from_json
from tests.flows.product import Product
from tests.flows.test_processes import ROWS, assert_read_once, big_log
from tests.support import item

TEXT = "换行\n\ttab \\N back\\slash \u2028 😀 %s 'q'"
TALLIES = "SELECT category, stage, size FROM curation_tally WHERE size <> 0 ORDER BY 1, 2"


@pytest.fixture
def elsewhere(tmp_path):
    made = []

    def make():
        (folder := tmp_path / f"other{len(made)}").mkdir()
        made.append(Product(folder))
        return made[-1]

    yield make
    for product in made:
        product.close()


@pytest.fixture
def on_sqlite(request, elsewhere):
    """With the project p, whichever database the tests are run on."""
    if not settings.POSTGRESQL:
        return request.getfixturevalue("started")
    product = elsewhere()
    product.run("init", "p")
    return product


def tables_in(path):
    with zipfile.ZipFile(path) as archive:
        names = [n for n in archive.namelist() if n.startswith("tables/") and "audit" not in n]
        return {name: list(map(json.loads, archive.open(name))) for name in names}


def test_a_team_moves_to_postgresql_and_back_with_every_row(
    postgresql, on_sqlite, elsewhere, file, tmp_path
):
    first, second, third = on_sqlite, elsewhere().use(postgresql), elsewhere()
    sha256 = first.run(
        "adopt", "p", "1.0", file([item(2, reference=TEXT), item(3, category="Maths")]), "--json"
    ).json["sha256"]
    first.run("ingest", "p", file(["What is gone?"]))
    first.run("source", "undo", "p", 2)
    token = first.token()
    first.run("backup", tmp_path / "a.zip")
    assert (tmp_path / "a.zip").stat().st_mode & 0o077 == 0
    assert "exists already" in first.run("backup", tmp_path / "a.zip", status=1).err
    for product, source, copy in ((second, "a.zip", "b.zip"), (third, "b.zip", "c.zip")):
        product.run("restore", tmp_path / source)
        product.run("backup", tmp_path / copy)
        assert tables_in(tmp_path / copy) == tables_in(tmp_path / "a.zip")
        assert product.sql(TALLIES) == first.sql(TALLIES)
        assert "holds data already" in product.run("restore", tmp_path / source, status=1).err
        product.run("export", "p", "1.0", "--out", "out")
        assert json.loads((product.folder / "out/manifest.json").read_text())["sha256"] == sha256
        product.run("verify", "out")
        assert (
            product.run("query", "add", "p", "--question", "What is new?", "--json").json["id"] == 4
        )
        assert product.run("status", "p", "--json").json["added"] == 3
    with second.api(second.serve("serve", "--no-worker")["url"], token) as api:
        assert api.get("me/").json()["name"] == "root"


def test_a_backup_during_an_import_is_consistent_and_its_job_goes_on(started, elsewhere):
    running = started.start("ingest", "p", big_log(started))
    started.wait_for("SELECT count(*) FROM curation_query")
    assert started.run("backup", "b.zip", "--json").json["files"] == 1
    assert running.wait(240) == 0
    other = elsewhere()
    other.run("init", "p", "--taxonomy", "none.json", status=1)
    other.run("restore", started.folder / "b.zip")
    ((count,),) = other.sql("SELECT count(*) FROM curation_query")
    assert 0 < count < ROWS
    assert other.sql("SELECT added FROM curation_source") == [(count,)]
    other.end_leases()
    other.serve()
    other.wait_for("SELECT state = 'done' FROM benchwright_job")
    assert_read_once(other)


def test_a_bad_backup_is_refused_and_leaves_no_home(started, elsewhere):
    started.run("backup", "b.zip")
    good, other = started.folder / "b.zip", elsewhere()

    def changed(member, old, new):
        with zipfile.ZipFile(good) as source, zipfile.ZipFile(other.folder / "x", "w") as copy:
            for name in source.namelist():
                content = source.read(name)
                copy.writestr(name, content.replace(old, new) if member in name else content)
        return other.run("restore", "x", status=1).err

    assert "damaged" in changed("benchwright_project", b'"p"', b'"q"')
    assert "newer" in changed("manifest", b'"format_version": 1', b'"format_version": 2')
    assert "newer" in changed("manifest", b"0001_initial", b"9999_future")
    (other.folder / "x").write_bytes(good.read_bytes()[:-100])
    assert "cut short" in other.run("restore", "x", status=1).err
    assert "no data" in other.run("backup", "new.zip", status=1).err
    assert not other.home.exists()


def test_a_row_that_cannot_be_stored_is_named_and_nothing_is_left(started, elsewhere):
    (started.home / "files").mkdir()
    (started.home / "files/upload").write_text("Unredacted.")
    started.sql(
        "INSERT INTO curation_deduprules (id, project_id, merge_translations) VALUES (1, 999, 0)"
    )
    started.run("backup", "b.zip")
    other = elsewhere()
    assert "curation_deduprules" in other.run("restore", started.folder / "b.zip", status=1).err
    assert other.sql("SELECT name FROM sqlite_master WHERE name NOT LIKE 'sqlite%'") == []
    assert list((other.home / "files").iterdir()) == []


def test_an_upgrade_backs_up_first_and_a_newer_home_is_untouched(on_sqlite, elsewhere, file):
    old, other = on_sqlite, elsewhere()
    old.run("ingest", "p", file(["Why is it so?"]))
    old.run("migrate", "curation", "0006")
    assert "Migrations pending" in old.run("doctor", status=1).out
    assert old.run("status", "p", "--json").json["added"] == 1
    _before_going_back, backup = sorted((old.home / "backups").iterdir())
    assert "0007_item_kinds" not in zipfile.Path(backup, "manifest.json").read_text()
    other.run("restore", backup)
    assert other.run("queries", "p").rows == old.run("queries", "p").rows
    names = "SELECT type, name FROM sqlite_master WHERE name NOT LIKE 'sqlite%' ORDER BY name"
    assert other.sql(names) == old.sql(names)

    old.sql("INSERT INTO django_migrations VALUES (999, 'curation', '9999_future', '2030-01-01')")
    before = (old.home / "benchwright.sqlite3").read_bytes()
    for command in (["status", "p"], ["serve", "--port", 0], ["backup", "b.zip"], ["migrate"]):
        assert "newer Benchwright" in old.run(*command, status=1).err
    assert (old.home / "benchwright.sqlite3").read_bytes() == before


def test_migrations_can_be_undone_and_import_no_module_that_could_move():
    own = "benchwright|curation|annotation|exports|evaluation|workspace"
    imports = {}
    for key, migration in MigrationLoader(None).disk_migrations.items():
        assert all(operation.reversible for operation in migration.operations), key
        source = inspect.getsource(sys.modules[migration.__module__])
        pattern = rf"^ *(?:from|import) ((?:{own})\b(?!\.migrations)\S*)"
        if modules := re.findall(pattern, source, re.MULTILINE):
            imports[key] = modules
    # A released migration cannot be edited, so this module keeps its name.
    assert imports == {("exports", "0002_releases"): ["exports.models.publishing"]}


def test_every_stored_field_is_of_a_type_that_a_backup_knows():
    plain = "Auto|Integer|Boolean|Char|Text|Slug|Float|ForeignKey|OneToOne"
    fields = (field for model in apps.get_models() for field in model._meta.concrete_fields)
    unknown = [f for f in fields if not (re.search(plain, f.get_internal_type()) or from_json(f))]
    assert unknown == []
