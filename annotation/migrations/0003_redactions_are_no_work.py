"""Version 0.1.0 stored "Replace with [NAME]" as a curator's own writing. This takes that back."""

import re
from typing import Any

from django.db import migrations
from django.utils import timezone

PLACEHOLDERS = {"personal-name": "[NAME]", "street-address": "[ADDRESS]"}


def mend(apps: Any, schema_editor: Any) -> None:
    AuditEvent = apps.get_model("benchwright", "AuditEvent")
    Revision = apps.get_model("curation", "Revision")
    queries = set()
    # The button left an edit and, right after it, the dismissal of the flag.
    for dismissal in AuditEvent.objects.filter(action="finding.dismiss").order_by("pk"):
        query = dismissal.details.get("query")
        name = dismissal.details.get("check")
        if name not in PLACEHOLDERS:
            continue
        earlier = AuditEvent.objects.filter(project=dismissal.project_id, pk__lt=dismissal.pk)
        edit = earlier.filter(action="query.edit").order_by("-pk").first()
        if not edit or edit.details.get("query") != query:
            continue
        revisions = Revision.objects.filter(query=query, number__gte=edit.details["revision"] - 1)
        old, new, *later = revisions.order_by("number")
        if edit.user_id == dismissal.user_id and is_redaction(apps, old, new, name):
            give_back(old, new, later)
            queries.add(query)
    for query in apps.get_model("curation", "Query").objects.filter(pk__in=queries):
        rejoin_pipeline(apps, query)


def is_redaction(apps: Any, old: Any, new: Any, name: str) -> bool:
    """Whether the edit only put the placeholder where a flag's words were."""
    findings = apps.get_model("curation", "Finding").objects.filter(query=new.query_id, name=name)
    for words in findings.values_list("words", flat=True):
        pattern = re.compile(rf"(?<![A-Za-z]){re.escape(words)}(?![A-Za-z])")
        replaced = [pattern.sub(PLACEHOLDERS[name], text) for text in texts_of(old)]
        if texts_of(old) != replaced == texts_of(new):
            return True
    return False


def texts_of(revision: Any) -> list[str]:
    texts = [revision.question, revision.reference]
    for _name, value in sorted(revision.payload.items()):
        texts += value if isinstance(value, list) else [value]
    return texts + [evidence["quote"].strip() for evidence in revision.evidences]


def give_back(old: Any, new: Any, later: list[Any]) -> None:
    new.labels_only = True
    new.started_from = "redaction"
    new.save(update_fields=["labels_only", "started_from"])
    # Later revisions copied the wrong origin, until someone wrote or submitted the reference.
    for revision in [new, *later]:
        submitted = revision.query.tasks.filter(written=revision).exists()
        if submitted or revision.reference != new.reference:
            break
        revision.reference_origin = old.reference_origin
        revision.verbatim = old.verbatim
        revision.save(update_fields=["reference_origin", "verbatim"])


def rejoin_pipeline(apps: Any, query: Any) -> None:
    if query.dropped == "erased":
        return
    AuditEvent = apps.get_model("benchwright", "AuditEvent")
    taken = AuditEvent.objects.filter(action="task.take", details__query=query.pk).exists()
    edited = AuditEvent.objects.filter(action="query.edit", details__query=query.pk)
    numbers = [event.details["revision"] for event in edited]
    edits = query.revisions.filter(number__in=numbers, labels_only=False)
    adopted = query.release_items.filter(release__set=None).exists()
    if not (taken or adopted or edits.exists()):
        query.touched = False
        # Without the name, it may be a copy of another query.
        query.skimmed = True
    is_draft = query.revision.reference_origin == "model"
    verifying = query.tasks.filter(state="open", kind="verify").first()
    if is_draft and verifying:
        verifying.state = "cancelled"
        verifying.finished_at = timezone.now()
        verifying.save()
        # The old task's priority counted the redaction as work that was begun.
        priority = 2 * query.touched + (query.difficulty or 0)
        query.tasks.create(project_id=query.project_id, kind="write", priority=priority)
        query.stage = "write"
    query.save()


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0002_workbench"),
        ("curation", "0010_copy_keys"),
        ("exports", "0003_kinds_in_cards"),
    ]

    operations = [migrations.RunPython(mend, migrations.RunPython.noop)]
