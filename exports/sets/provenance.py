"""What the record shows of how a release's references were made and checked."""

from collections import Counter

from django.db.models import Count, Q, QuerySet

from annotation.controls.scores import Rate, scores_by_person
from annotation.evidence.sources import citations_in
from annotation.models import Review, Snapshot, Verdict
from benchwright.chunks import chunked_rows, chunked_values
from benchwright.models import Project
from curation.models import Revision
from exports.models import ReleaseItem
from exports.releases.card_record import CareFacts

# A reference with more than this share pasted counts as pasted.
_MOSTLY = 0.5


def care_facts(project: Project, items: QuerySet[ReleaseItem], by_people: Q) -> CareFacts:
    """`by_people` picks the items whose references began with no model's text."""
    written = items.filter(by_people).aggregate(
        typed=Count("pk", filter=Q(revision__pasted__lte=_MOSTLY)),
        pasted=Count("pk", filter=Q(revision__pasted__gt=_MOSTLY)),
        unseen=Count("pk", filter=Q(revision__pasted=None)),
    )
    revisions = Revision.objects.filter(pk__in=items.values("revision"))
    accepted = Review.objects.filter(
        revision__in=revisions, verdict=Verdict.ACCEPT, withdrawn=False
    )
    names = set(accepted.order_by().values_list("reviewer__username", flat=True).distinct())
    scores = scores_by_person(project.pk)
    rates = [scores[name].caught for name in names]
    caught = Rate.of(sum(rate.count for rate in rates), sum(rate.total for rate in rates))
    return {
        "written": written,
        "quotes": _quotes(project, revisions),
        "verifiers": len(names),
        "tested": sum(bool(rate.total) for rate in rates),
        "caught": [caught.count, caught.total],
        "interval": [caught.low, caught.high],
    }


def _quotes(project: Project, revisions: QuerySet[Revision]) -> dict[str, int]:
    citing = revisions.exclude(evidences=[])
    counts = Counter[bool | None]()
    if not (project.documents.exists() or Snapshot.objects.filter(query__project=project).exists()):
        # No source was read, so a large release need not be looked up item by item.
        rows = chunked_values(citing, "evidences")
        counts[None] = sum(bool(each["quote"]) for _pk, evidences in rows for each in evidences)
    else:
        for chunk in chunked_rows(citing.select_related("query")):
            cited = (each for revision in chunk for each in citations_in(revision))
            counts.update(each.found for each in cited if each.quote)
    return {"found": counts[True], "not_found": counts[False], "unchecked": counts[None]}
