"""Writing a release to a folder or an archive."""

import json
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from filecmp import cmpfiles
from itertools import chain
from pathlib import Path

from django.http import FileResponse
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.chunks import chunked_rows
from benchwright.errors import Conflict, Refused
from benchwright.models import Role
from exports import manifest
from exports.formats import DEFAULT_FORMAT, FORMATS
from exports.formats.item import content_hash
from exports.models import Release, ReleaseItem


def export_release(
    actor: Actor, release: Release, out: Path, format: str = DEFAULT_FORMAT
) -> list[str]:
    """Write into a new or empty folder, all or nothing. Returns the files' names."""
    require(actor, release.project, Role.CURATOR)
    if release.withdrawn_at:
        raise Conflict(_("Version %(version)s is withdrawn.") % {"version": release.version})
    try:
        out = out.resolve()
        # Staged on the same file system, so that the last step is a rename.
        nearest = next(path for path in (out, *out.parents) if path.exists())
        if not nearest.is_dir():
            raise Refused(f"{nearest} is a file, not a folder.")
        present = list(out.iterdir()) if nearest == out else []
        with tempfile.TemporaryDirectory(prefix=".benchwright-", dir=nearest) as scratch:
            staged = Path(scratch, "export")
            staged.mkdir()
            names = _write(release, staged, format)
            if nearest != out:
                out.parent.mkdir(parents=True, exist_ok=True)
                staged.rename(out)
            elif not present:
                for name in names:
                    (staged / name).rename(out / name)
            elif len(present) != len(names) or cmpfiles(staged, out, names, False)[0] != names:
                raise Refused(f"{out} holds other files; choose a new or empty folder.")
    except OSError as error:
        raise Refused(f"Cannot write to {out}: {error.strerror}.") from error
    audit(actor, release.project, "release.export", release=release.pk, format=format)
    return names


def download_release(actor: Actor, release: Release) -> FileResponse:
    """The exported folder as a zip archive, with the same bytes each time."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        names = export_release(actor, release, Path(folder))
        archive = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
        zipped = stack.enter_context(zipfile.ZipFile(archive, "w"))
        for name in names:
            # ZipInfo's default date is fixed, where `write` would take the file's own.
            entry = zipfile.ZipInfo(f"{_stem(release)}/{name}")
            entry.compress_type, entry.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
            entry.file_size = Path(folder, name).stat().st_size
            with Path(folder, name).open("rb") as file, zipped.open(entry, "w") as target:
                shutil.copyfileobj(file, target)
    archive.seek(0)
    return FileResponse(archive, as_attachment=True, filename=f"{_stem(release)}.zip")


def _write(release: Release, folder: Path, format: str) -> list[str]:
    if content_hash(release.header, (row.content for row in _rows(release))) != release.sha256:
        raise Refused(f"Release {release.version} no longer matches its hash; restore a backup.")
    FORMATS[format]((row.item for row in _rows(release)), folder, _stem(release))
    names = sorted(path.name for path in folder.iterdir())
    facts = {
        "project": release.project.slug,
        "version": release.version,
        "format": format,
        "items": release.size,
        "sha256": release.sha256,
        "header": json.loads(release.header),
    }
    manifest.write_manifest(folder, facts)
    # The manifest goes last, so a folder that has one is whole.
    return [*names, manifest.NAME]


def _rows(release: Release) -> Iterator[ReleaseItem]:
    return chain.from_iterable(chunked_rows(release.items.all()))


def _stem(release: Release) -> str:
    return f"{release.project.slug}-{release.version}"
