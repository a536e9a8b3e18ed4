import gc
import json
import os
from pathlib import Path

import pytest
from django.contrib.contenttypes.management import create_contenttypes
from django.core.management import execute_from_command_line
from django.db.models.signals import post_migrate
from django.utils import translation
from hypothesis import settings as hypothesis_settings

from benchwright.access import COMMAND_LINE
from benchwright.models import Role
from benchwright.sandbox import testing
from curation.classify.actions import init_project
from tests.model_server import ModelServer
from tests.outcome import Outcome
from tests.support import Person

# As in the command. With torch loaded, each full collection walks millions of objects.
gc.set_threshold(200_000)
hypothesis_settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
hypothesis_settings.load_profile("seeded")
# Django's permission rows are not used, and making them again after each test is slow.
post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")
post_migrate.disconnect(create_contenttypes)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def english():
    """A request for a page in Chinese leaves that language active in this thread."""
    translation.deactivate()


@pytest.fixture
def data():
    if not os.environ.get("BENCHWRIGHT_TEST_DATA"):
        pytest.skip("BENCHWRIGHT_TEST_DATA is not set")
    return Path(os.environ["BENCHWRIGHT_TEST_DATA"]).resolve()


@pytest.fixture
def cli(transactional_db, capsys):
    """Run a command in this process, and check its exit status."""

    def run(*arguments, status=0):
        capsys.readouterr()
        try:
            execute_from_command_line(["benchwright", *map(str, arguments)])
            code = 0
        except SystemExit as exit:
            code = exit.code
        outcome = Outcome(*capsys.readouterr())
        assert code in (status if isinstance(status, tuple) else [status]), outcome
        return outcome

    return run


@pytest.fixture
def project(transactional_db):
    return init_project(COMMAND_LINE, "p")


@pytest.fixture
def file(tmp_path):
    """Write text, bytes, or rows as JSONL. A row that is a string is a question."""

    def write(content, name="log.jsonl"):
        if isinstance(content, list):
            rows = [{"question": row} if isinstance(row, str) else row for row in content]
            content = "".join(json.dumps(row) + "\n" for row in rows)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


@pytest.fixture
def load(project, cli, file):
    """Ingest rows, and return the project's queries."""

    def ingest(*rows):
        cli("ingest", "p", file(list(rows)))
        return list(project.queries.all())

    return ingest


@pytest.fixture
def cora(project):
    return Person("cora", project, Role.CURATOR)


@pytest.fixture
def ann(project):
    return Person("ann", project, Role.ANNOTATOR)


@pytest.fixture
def ben(project):
    return Person("ben", project, Role.ANNOTATOR)


@pytest.fixture
def vera(project):
    return Person("vera", project, Role.VIEWER)


@pytest.fixture
def outsider(transactional_db):
    return Person("olga")


@pytest.fixture
def root(transactional_db):
    return Person("root", admin=True)


@pytest.fixture
def verified(load, cli, ann):
    """Take rows with references as far as verified, and return the project's queries."""

    def verify(*rows):
        queries = load(*rows)
        cli("route", "p")
        while task := ann.next():
            ann.submit(task, verdict="accept")
        return queries

    return verify


@pytest.fixture
def nli(settings):
    settings.NLI_MODEL = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
    return settings.NLI_MODEL


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("benchwright.llm.remote.FIRST_WAIT", 0.01)
    with ModelServer() as running:
        yield running


@pytest.fixture
def adopt(project, cli, file):
    def run(version, *rows, status=0):
        return cli("adopt", "p", version, file(list(rows), "items.jsonl"), "--json", status=status)

    return run


@pytest.fixture
def no_sandbox(tmp_path, monkeypatch):
    """A bubblewrap that fails as it does where user namespaces are off."""
    broken = tmp_path / "bin/bwrap"
    broken.parent.mkdir()
    broken.write_text("#!/bin/sh\necho 'bwrap: no namespaces' >&2\nexit 1\n")
    broken.chmod(0o755)
    monkeypatch.setenv("PATH", f"{broken.parent}:{os.environ['PATH']}")
    testing.require.cache_clear()
