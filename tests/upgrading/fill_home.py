"""How home-0.1.0.tar.xz was made: the home in tests/compatibility, with a row in every table.

    git archive --prefix=old/ cc5e3b7 | tar -x -C FOLDER
    PYTHONPATH=FOLDER/old python tests/upgrading/fill_home.py

It runs on that commit's code only. The rows are model-written.
"""

import json
import os
import shutil
import tarfile
import tempfile
from pathlib import Path

import django
from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

HERE = Path(__file__).parent
COMMANDS = [
    "set create p void",
    "set approve p void --as cora",
    # It is the same taxonomy, so only the record of the edit voids that approval.
    "taxonomy load p alignbench",
    "set create p stands",
    "set approve p stands --as cora",
]


def rows_of(label):
    return apps.get_model(label).objects


def verify_a_query():
    """The one that the home has released is open again, after an erratum."""
    call_command("work", "next", "p", "--kind", "verify", "--as", "cora")
    task = rows_of("annotation.Task").filter(holder__username="cora").get(state="open")
    call_command("work", "verdict", "p", task.pk, "accept", "--as", "cora")


def add_rows():
    from benchwright.judging import builtin

    project = rows_of("benchwright.Project").get(slug="p")
    first, second = project.queries.filter(dropped="")[:2]
    rows_of("annotation.Snapshot").create(
        query=first, url="https://example.org/raise", text="先整理业绩，再约时间。"
    )
    rows_of("curation.Pair").create(project=project, query=second, match=first, score=0.61)
    rows_of("curation.Screening").create(
        query=first, revision=first.revision, model="remote", faults=[], reason="问题完整。"
    )
    (weights,) = Path(builtin.__file__).parent.glob("*.json")
    rows_of("curation.FittedJudge").create(
        project=project,
        name="fitted",
        weights=json.loads(weights.read_text()),
        report={"rater": "ann"},
    )
    now = timezone.now()
    rows_of("benchwright.Worker").create(
        name="host:1", queues=["default"], reaches_broker=True, seen_at=now
    )
    rows_of("benchwright.Pace").create(model="remote", free_at=1.5)
    rows_of("benchwright.SignInAttempt").create(name="0" * 64, address="192.0.2.1", at=now)
    stored = rows_of("benchwright.StoredFile").create(name="uploads/note.txt", size=3)
    stored.blocks.create(data=b"\x00\xffa")
    rows_of("sessions.Session").create(session_key="ended", session_data="", expire_date=now)
    content_type = rows_of("contenttypes.ContentType").get_for_model(project)
    permission = rows_of("auth.Permission").create(
        name="Can read", codename="read", content_type=content_type
    )
    group = rows_of("auth.Group").create(name="readers")
    group.permissions.add(permission)
    user = rows_of("benchwright.User").get(username="ann")
    user.groups.add(group)
    user.user_permissions.add(permission)


def main():
    with tempfile.TemporaryDirectory() as home:
        with tarfile.open(HERE.parent / "compatibility/kept/0.1.0/home.tar.gz") as archive:
            archive.extractall(home, filter="data")
        os.environ.update(BENCHWRIGHT_HOME=home, DJANGO_SETTINGS_MODULE="benchwright.settings")
        django.setup()
        verify_a_query()
        for command in COMMANDS:
            call_command(*command.split())
        add_rows()
        # These are most of its size.
        vectors = rows_of("curation.Vector")
        vectors.exclude(pk__in=vectors.order_by("pk")[:3]).delete()
        connection.cursor().execute("VACUUM")
        connection.close()
        Path(home, "secret_key").unlink()
        shutil.make_archive(HERE / "home-0.1.0", "xztar", home)


if __name__ == "__main__":
    main()
