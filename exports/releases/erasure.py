from dataclasses import replace

from django.utils import timezone

from benchwright.access import Actor, audit
from exports.models import QuestionSet, Release, ReleaseItem


def erase_items(actor: Actor, query_ids: list[int]) -> list[str]:
    """A release that held the text is withdrawn. It keeps its hash, and refuses export."""
    QuestionSet.queries.through.objects.filter(query__in=query_ids).delete()
    rows = ReleaseItem.objects.filter(query__in=query_ids)
    for row in rows:
        blank = replace(row.item, question="", reference="", evidences=[], payload={})
        row.content = blank.content
        row.save(update_fields=["content"])
    releases = Release.objects.filter(pk__in=rows.values("release"))
    for release in releases.filter(withdrawn_at=None):
        release.withdrawn_at = timezone.now()
        release.save(update_fields=["withdrawn_at"])
        audit(actor, release.project, "release.withdraw", release=release.pk)
    return list(releases.values_list("version", flat=True))
