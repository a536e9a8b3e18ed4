"""The manifest that lets anyone check an exported folder, with no database."""

import hashlib
import json
from pathlib import Path
from typing import Any

from benchwright.errors import Refused
from benchwright.items.content import NEWEST_VERSION
from benchwright.text import canonical_json
from exports.formats import alignbench
from exports.formats.item import content_hash

NAME = "manifest.json"
FORMAT_VERSION = 1


def write_manifest(folder: Path, facts: dict[str, Any]) -> list[str]:
    """Returns the names of the folder's files."""
    manifest = {"format_version": FORMAT_VERSION, **facts, "files": describe_files(folder)}
    manifest["manifest_sha256"] = _manifest_hash(manifest)
    text = json.dumps(manifest, ensure_ascii=False, indent=2) + "\n"
    (folder / NAME).write_bytes(text.encode())
    return [*manifest["files"], NAME]


def describe_files(folder: Path, *, all: bool = False) -> dict[str, dict[str, Any]]:
    """The hash and size of each file in the folder, but for the manifest unless `all`."""
    files = {}
    for path in sorted(folder.rglob("*")):
        if path.is_file() and (all or path != folder / NAME):
            with path.open("rb") as file:
                sha256 = hashlib.file_digest(file, "sha256").hexdigest()
            name = path.relative_to(folder).as_posix()
            files[name] = {"sha256": sha256, "bytes": path.stat().st_size}
    return files


def verify(folder: Path) -> dict[str, Any]:
    """Refuse unless the folder holds exactly what its manifest lists."""
    if folder.is_file():
        raise Refused(f"{folder} is a file; give the exported folder, or unpack the download.")
    try:
        manifest = _read(folder / NAME)
        # Only files that are found here are opened, so a manifest cannot point outside the folder.
        listed = manifest["files"]
        found = describe_files(folder)
    except OSError as error:
        raise Refused(f"Cannot read {error.filename}: {error.strerror}.") from error
    faults = {
        "changed": [name for name in listed if name in found and found[name] != listed[name]],
        "missing": [name for name in listed if name not in found],
        "extra": [name for name in found if name not in listed],
    }
    if manifest.pop("manifest_sha256", None) != _manifest_hash(manifest):
        faults["changed"].append(NAME)
    facts = {key: manifest.get(key) for key in ("project", "version", "items", "sha256")}
    result = {**facts, "files": [*listed, NAME], **faults}
    named = [f"{name} is {fault}" for fault, names in faults.items() for name in names]
    if named:
        raise Refused(f"{folder} does not match its manifest: {'; '.join(named)}.", result=result)
    # Only this format, with nothing left out, holds all that the hash is made of.
    checkable = manifest.get("format") == "alignbench" and manifest.get("whole") is not False
    if checkable and _content_hash(folder, manifest) != facts["sha256"]:
        raise Refused(f"The items in {folder} are not those of the release's hash.", result=result)
    return {**result, "content_checked": checkable, "manifest_sha256": _manifest_hash(manifest)}


def _content_hash(folder: Path, manifest: dict[str, Any]) -> str:
    """Recompute the release's hash from the files. A manifest can be forged, but not that hash."""
    try:
        (name,) = (name for name in manifest["files"] if name.endswith(".jsonl"))
        items = alignbench.read(folder, name.removesuffix(".jsonl"))
        contents = (item.as_json() for item in items)
        return content_hash(canonical_json(manifest["header"]), contents)
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return ""


def _read(path: Path) -> dict[str, Any]:
    try:
        manifest = json.loads(path.read_bytes())
        version = manifest["format_version"]
        files = manifest["files"]
        # A manifest from 0.1.0 names no version of the hash.
        if version > FORMAT_VERSION or manifest.get("hash_version", 1) > NEWEST_VERSION:
            raise Refused(f"{path} is from a newer Benchwright; upgrade to check it.")
        if isinstance(files, dict):
            return dict(manifest)
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    raise Refused(f"{path} is damaged, or is not a Benchwright manifest.")


def _manifest_hash(manifest: dict[str, Any]) -> str:
    return hashlib.sha256(canonical_json(manifest).encode(errors="replace")).hexdigest()
