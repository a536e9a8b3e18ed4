"""Writing a release to a folder or an archive."""

import json
import re
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from django.http import FileResponse
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.errors import Conflict, Refused
from benchwright.items.content import NEWER_FIELDS
from benchwright.judging.rubric import LANGUAGES
from benchwright.models import Role
from benchwright.notices import Notice
from curation.inference.judges.model import JudgePromptWriter
from curation.inference.prompts import RUBRIC, prompts_of
from curation.models import Prompt
from exports import formats, manifest
from exports.formats.archive import pack
from exports.formats.bundle import Bundle, Judging
from exports.formats.item import PRIVATE, SPLITS, Item, describe_hash
from exports.formats.shipping import PREFIX
from exports.models import Release
from exports.releases.alignbench import follows_alignbench
from exports.releases.card import NAME, card_for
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
    private_items: int
    # The name of its download.
    archive: str

    @property
    def entries(self) -> list[str]:
        """The files, with a shipped scorer's many modules as their one folder."""
        names = [re.sub(rf"^({PREFIX}\w+/).*", r"\1", name) for name in self.files]
        return list(dict.fromkeys(names))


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
            elif not _have_same_files(staged, out):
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
        exported = export_release(actor, release, Path(folder), options)
        paths = {name: Path(folder, name) for name in exported.files}
        archive = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
        files = (
            (f"{stem}/{name}", path.stat().st_size, path.open("rb")) for name, path in paths.items()
        )
        pack(archive, files)
    archive.seek(0)
    return FileResponse(archive, as_attachment=True, filename=exported.archive)


def _require_exportable(actor: Actor, release: Release, options: Options) -> None:
    require(actor, release.project, Role.CURATOR)
    if release.erased:
        message = _("Version %(version)s is withdrawn for good: one of its questions was erased.")
        raise Conflict(message % {"version": release.version})
    if release.withdrawn_at and not options.withdrawn:
        message = _("Version %(version)s is withdrawn, and is exported only if you ask for that.")
        raise Conflict(message % {"version": release.version})


def _write(release: Release, folder: Path, options: Options) -> Exported:
    sizes = release.record["splits"]
    splits = [split for split in SPLITS if sizes[split] and (options.private or split != PRIVATE)]
    if not splits:
        raise Refused(_("Every item of this release is private; ask for the private split."))

    def numbered() -> Iterator[tuple[int, Item]]:
        for number, content in release.contents():
            item = Item.from_json(content)
            if item.split in splits:
                # Removed here, so that no format can leak a reference, or evidence for it.
                yield number, item if options.references else item.without_answer()

    newer_fields = _newer_fields_in(release)
    header = json.loads(release.header)
    categories = header["taxonomy"]["categories"]
    bundle = Bundle(
        stem=_stem(release),
        record=release.record,
        numbered=numbered,
        splits=splits,
        references=options.references,
        newer_fields=newer_fields,
        groups={category["name"]: category.get("group", "") for category in categories},
        follows_alignbench=follows_alignbench(release),
        judging=partial(_judging, release, header["rubric"]),
    )
    private_items = sizes[PRIVATE] if PRIVATE in splits else 0
    if private_items:
        bundle.warn(
            Notice("Do not publish these files. Private items in them"), f"{private_items:,}"
        )
    formats.write(options.format, bundle, folder)
    # Afterwards, so that an erasure while it was being written is noticed too.
    if hash_of(release) != release.sha256:
        raise Refused(
            Notice(
                "Release %(version)s no longer matches its hash; restore a backup.",
                version=release.version,
            )
        )
    (folder / NAME).write_bytes(card_for(bundle).encode())
    count = sum(sizes[split] for split in splits)
    facts = {
        "project": release.project.slug,
        "version": release.version,
        "format": options.format,
        "items": count,
        "splits": splits,
        "references": options.references,
        "whole": options.references and count == release.size,
        "sha256": release.sha256,
        **describe_hash(newer_fields, bundle.has_metadata),
        "canary": bundle.canary,
        "warnings": bundle.warnings,
        "header": header,
    }
    files = manifest.write_manifest(folder, facts)
    archive = _archive_name(release, options.format, private_items)
    return Exported(files, count, bundle.warnings, private_items, archive)


def _newer_fields_in(release: Release) -> list[str]:
    return [
        name
        for name in NEWER_FIELDS
        if any(name in item.newer_values() for item in release.all_items())
    ]


def _judging(release: Release, rubric: str) -> Judging:
    """What `evaluate` would use: the project's newest prompts, and the release's rubric."""
    prompts = prompts_of(release.project)
    stored = release.project.prompts.filter(name=RUBRIC, text=rubric).first()
    prompts[RUBRIC] = stored or Prompt(name=RUBRIC, text=rubric)
    chinese = release.items.filter(query__language="zh").values_list("question_id", flat=True)
    return Judging(
        prompts={language: prompts[f"judge.{language}"].text for language in LANGUAGES},
        criterion_prompts={code: prompts[f"criterion.{code}"].text for code in LANGUAGES},
        rubric=rubric,
        versions=JudgePromptWriter(prompts).versions(*LANGUAGES),
        chinese=set(chinese),
    )


def _archive_name(release: Release, format: str, private_items: int) -> str:
    parts = [_stem(release)]
    if format != formats.DEFAULT_FORMAT:
        parts.append(format)
    if private_items:
        parts.append(PRIVATE)
    return f"{'-'.join(parts)}.zip"


def _have_same_files(one: Path, other: Path) -> bool:
    return manifest.describe_files(one, all=True) == manifest.describe_files(other, all=True)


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
