"""Taking a backup: to a file, as a download, or automatically before an upgrade."""

import sys
import tempfile
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection
from django.http import FileResponse
from django.utils import timezone

from benchwright import home
from benchwright.access import Actor, audit, require_admin
from benchwright.backups.writing import save_backup, write_backup
from benchwright.database.upgrading import pending_migrations
from benchwright.errors import Conflict


def back_up(actor: Actor, path: Path) -> dict[str, Any]:
    require_admin(actor)
    if path.exists():
        raise Conflict(f"{path} exists already; choose another name.")
    # Not in the audit trail: it must work when the database's disk is full.
    return save_backup(path)


def download_backup(actor: Actor) -> FileResponse:
    require_admin(actor)
    audit(actor, None, "backup.download")
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    try:
        write_backup(file)
    except BaseException:
        file.close()
        raise
    file.seek(0)
    name = f"benchwright-{timezone.now():%Y%m%d-%H%M%S}.zip"
    return FileResponse(file, as_attachment=True, filename=name, content_type="application/zip")


def back_up_before_migrating(plan: Any = True, **signal: Any) -> None:
    """A `pre_migrate` receiver, so that it also runs when an operator calls `migrate`.

    It refuses data from a newer version, and backs up a SQLite home that is in use.
    """
    pending_migrations()
    if plan and connection.vendor == "sqlite" and _is_used():
        path = settings.HOME / f"backups/before-upgrade-{timezone.now():%Y%m%d-%H%M%S-%f}.zip"
        home.create(path.parent)
        print(f"Upgrading the home. A backup goes to {path}.", file=sys.stderr)
        save_backup(path)


def upgrade_backups() -> list[Path]:
    """The backups that upgrades have left in the home."""
    return sorted((settings.HOME / "backups").glob("*.zip"))


def _is_used() -> bool:
    """Whether anyone has done anything, which would have left a row in the audit trail."""
    if "benchwright_auditevent" not in connection.introspection.table_names():
        return False
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM benchwright_auditevent LIMIT 1")
        return cursor.fetchone() is not None
