import tempfile
from pathlib import Path
from typing import Any

from django.http import FileResponse
from django.utils import timezone

from benchwright.access import Actor, audit, require_admin
from benchwright.backups.writing import save_backup, write_backup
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
