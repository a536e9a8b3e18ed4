"""Writing a release to a folder or an archive."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from django.http import FileResponse
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.errors import Conflict, Refused
from benchwright.judging.kinds import KINDS
from benchwright.models import Role
from exports import formats, manifest
from exports.card.markdown import NAME, card_for
from exports.formats.archive import pack
from exports.formats.bundle import Bundle
from exports.formats.item import PRIVATE, SPLITS, Item
from exports.models import Release
from exports.releases.storing import hash_of


@dataclass(frozen=True)
class Options:
    format: str = formats.DEFAULT_FORMAT
    references: bool = True
    private: bool = False
    # Even if it is withdrawn, to check an old score.
    withdrawn: bool = False


@dataclass(frozen=True)
class Exported:
    files: list[str]
    items: int
    warnings: list[str]


def export_release(actor: Actor, release: Release, out: Path, options: Options) -> Exported:
    """Write into a new or empty folder, all or nothing."""
    _require_exportable(actor, release, options)
    try:
        out = out.resolve()
        # Staged on the same file system, so that the last step is a rename.
        nearest = next(path for path in (out, *out.parents) if path.exists())
        if not nearest.is_dir():
            raise Refused(f"{nearest} is a file, not a folder.")
        occupied = nearest == out and any(out.iterdir())
        if occupied and not (out / manifest.NAME).is_file():
            raise _occupied(out)
        with tempfile.TemporaryDirectory(
            prefix=".benchwright-", dir=None if occupied else nearest
        ) as scratch:
            staged = Path(scratch, "export")
            staged.mkdir()
            exported = _write(release, staged, options)
            if not occupied:
                _move(staged, out)
            elif manifest.describe_files(staged, all=True) != manifest.describe_files(
                out, all=True
            ):
                raise _occupied(out)
    except (OSError, RuntimeError) as error:
        raise Refused(f"Cannot write to {out}: {getattr(error, 'strerror', error)}.") from error
    audit(actor, release.project, "release.export", release=release.pk, **vars(options))
    return exported


def try_export(actor: Actor, release: Release, options: Options) -> Exported:
    """What an export would hold, and what its consumer cannot take."""
    _require_exportable(actor, release, options)
    with tempfile.TemporaryDirectory() as folder:
        return _write(release, Path(folder), options)


def download_release(actor: Actor, release: Release, options: Options) -> FileResponse:
    """The exported folder as a zip archive, with the same bytes each time."""
    stem = _stem(release)
    with tempfile.TemporaryDirectory() as folder:
        paths = {
            n: Path(folder, n) for n in export_release(actor, release, Path(folder), options).files
        }
        archive = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
        pack(archive, ((f"{stem}/{n}", p.stat().st_size, p.open("rb")) for n, p in paths.items()))
    archive.seek(0)
    suffix = "" if options.format == formats.DEFAULT_FORMAT else f"-{options.format}"
    return FileResponse(archive, as_attachment=True, filename=f"{stem}{suffix}.zip")


def _require_exportable(actor: Actor, release: Release, options: Options) -> None:
    require(actor, release.project, Role.CURATOR)
    if release.erased:
        message = _("Version %(version)s is withdrawn for good: one of its questions was erased.")
        raise Conflict(message % {"version": release.version})
    if release.withdrawn_at and not options.withdrawn:
        message = _("Version %(version)s is withdrawn, and is exported only if you ask for that.")
        raise Conflict(message % {"version": release.version})


def _write(release: Release, folder: Path, options: Options) -> Exported:
    sizes = {split: size for split in SPLITS if (size := release.record["splits"][split])}
    splits = [split for split in sizes if options.private or split != PRIVATE]
    if not splits:
        raise Refused(_("Every item of this release is private; ask for the private split."))

    def numbered() -> Iterator[tuple[int, Item]]:
        for number, content in release.contents():
            if (item := Item(**json.loads(content))).split in splits:
                # Here, so that no format can let one slip. A quote would give the answer away too.
                yield (
                    number,
                    item if options.references else _without_answer(item),
                )

    bundle = Bundle(_stem(release), release.record, numbered, splits, options.references)
    formats.write(options.format, bundle, folder)
    # Afterwards, so that an erasure while it was being written is noticed too.
    if hash_of(release) != release.sha256:
        raise Refused(f"Release {release.version} no longer matches its hash; restore a backup.")
    (folder / NAME).write_bytes(card_for(bundle).encode())
    facts = {
        "project": release.project.slug,
        "version": release.version,
        "format": options.format,
        "items": (count := sum(sizes[split] for split in splits)),
        "splits": splits,
        "references": options.references,
        "whole": options.references and count == release.size,
        "sha256": release.sha256,
        "canary": bundle.canary,
        "warnings": bundle.warnings,
        "header": json.loads(release.header),
    }
    return Exported(manifest.write_manifest(folder, facts), count, bundle.warnings)


def _without_answer(item: Item) -> Item:
    return replace(item, reference="", evidences=[], payload=KINDS[item.kind].public(item.payload))


def _move(staged: Path, out: Path) -> None:
    if not out.exists():
        out.parent.mkdir(parents=True, exist_ok=True)
        # This fails if someone has meanwhile put files there.
        staged.rename(out)
        return
    # The folder itself stays: it may be someone's working folder, or a mount.
    moved = []
    try:
        # The manifest goes last, so a folder that has one is whole.
        for path in sorted(staged.iterdir(), key=lambda path: path.name == manifest.NAME):
            if (out / path.name).exists():
                raise _occupied(out)
            moved.append(path.rename(out / path.name))
    except BaseException:
        for path in moved:
            shutil.move(path, staged)
        raise


def _occupied(out: Path) -> Refused:
    return Refused(f"{out} holds other files; choose a new or empty folder.")


def _stem(release: Release) -> str:
    return f"{release.project.slug}-{release.version}"
