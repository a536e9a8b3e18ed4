"""Count each data card's mended errata again. A card is not part of its release's hash.

Version 0.1.0 took any change of an item for a fix, even new evidence from an adopted file.
"""

import json
import re
from collections import defaultdict
from typing import Any

from django.db import migrations
from django.db.models import Q

LISTED = 50
FIELDS = ("kind", "payload", "question", "reference")
NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if not chr(code).isalnum()}
# The signs of each group differ only in style.
STYLES = ("\"'“”‘’「」『』", ",;、", ".。｡", "[【", "]】", "—–", "·•・")
PLAIN = {ord(sign): signs[0] for signs in STYLES for sign in signs}


def without_formatting(text: str, kind: str) -> str:
    """Coarser than a diff of releases, so a doubtful change is not called a fix."""
    if kind == "code" or "```" in text:
        return text.replace("\r\n", "\n").strip()
    plain = text.translate(NARROW).translate(PLAIN)
    return re.sub(r"\s+", "", re.sub(r"\.{3,}|…+", "…", plain))


def says_the_same(one: dict[str, Any], other: dict[str, Any]) -> bool:
    if (one["kind"], one["payload"]) != (other["kind"], other["payload"]):
        return False
    kind = one["kind"]
    return all(
        without_formatting(one[name], kind) == without_formatting(other[name], kind)
        for name in ("question", "reference")
    )


def was_verified(erratum: Any, item: Any) -> bool:
    """Whether the item's text was accepted after the erratum, with no task left at the release."""
    released_at = item.release.created_at
    unfinished = Q(state="open") | Q(finished_at__gt=released_at)
    if item.query.tasks.filter(unfinished, created_at__lte=released_at).exists():
        return False
    accepted = item.query.revisions.filter(
        reviews__verdict="accept", reviews__created_at__range=(erratum.created_at, released_at)
    )
    content = json.loads(item.content)
    return any(says_the_same(revision, content) for revision in accepted.values(*FIELDS))


def mending_item(erratum: Any) -> Any:
    reported = json.loads(erratum.item.content)
    later = erratum.item.query.release_items.filter(release__gt=erratum.item.release_id)
    for item in later.order_by("pk"):
        if not says_the_same(reported, json.loads(item.content)) and was_verified(erratum, item):
            return item
    return None


def count_mended_errata(apps: Any, schema_editor: Any) -> None:
    mended = defaultdict(list)
    for erratum in apps.get_model("exports", "Erratum").objects.order_by("pk"):
        item = mending_item(erratum)
        if item:
            mended[item.release_id].append(json.loads(item.content)["question_id"])
    for release in apps.get_model("exports", "Release").objects.only("record"):
        changes = release.record.get("changes")
        if changes:
            ids = list(dict.fromkeys(mended[release.pk]))
            changes["kinds"]["errata"] = {"count": len(ids), "ids": ids[:LISTED]}
            release.save(update_fields=["record"])


class Migration(migrations.Migration):
    dependencies = [("exports", "0003_kinds_in_cards"), ("annotation", "0002_workbench")]
    operations = [migrations.RunPython(count_mended_errata, migrations.RunPython.noop)]
