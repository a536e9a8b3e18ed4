from dataclasses import replace

from django.utils import timezone

from annotation.models import Comment
from benchwright.access import Actor, audit
from curation.models import Revision
from exports.models import Erratum, QuestionSet, Release, ReleaseItem, SetEvent

# A remark that holds this much of a question's opening is taken to quote it.
_QUOTED = 30
# A shorter question could be in any remark.
_TELLING = 6


def erase_items(actor: Actor, query_ids: list[int]) -> list[str]:
    """A release that held the text is withdrawn. It keeps its hash, and refuses export."""
    QuestionSet.queries.through.objects.filter(query__in=query_ids).delete()
    rows = ReleaseItem.objects.filter(query__in=query_ids)
    for row in rows:
        blank = replace(row.item, question="", reference="", evidences=[], payload={})
        row.content = blank.content
        row.save(update_fields=["content"])
    Erratum.objects.filter(item__in=rows).update(text="")
    _forget_quotes(query_ids)
    releases = Release.objects.filter(pk__in=rows.values("release"))
    releases.update(erased=True)
    for release in releases.filter(withdrawn_at=None):
        release.withdrawn_at = timezone.now()
        release.save(update_fields=["withdrawn_at"])
        audit(actor, release.project, "release.withdraw", release=release.pk)
    return list(releases.values_list("version", flat=True))


def _forget_quotes(query_ids: list[int]) -> None:
    revisions = Revision.objects.filter(query__in=query_ids)
    for project, question in set(revisions.values_list("query__project", "question")):
        if len(opening := question.strip()[:_QUOTED]) >= _TELLING:
            SetEvent.objects.filter(set__project=project, text__contains=opening).update(text="")
            errata = Erratum.objects.filter(item__release__project=project)
            errata.filter(text__contains=opening).update(text="")
            Comment.objects.filter(query__project=project, text__contains=opening).delete()
            releases = Release.objects.filter(project=project)
            releases.filter(withdrawn_because__contains=opening).update(withdrawn_because="")
            for release in releases.filter(items__query__in=query_ids).distinct():
                for entry in release.record["checklist"]:
                    entry["reason"] = "…" if opening in entry["reason"] else entry["reason"]
                release.save(update_fields=["record"])
