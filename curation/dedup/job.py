from functools import partial
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from benchwright.bulk import among
from benchwright.chunks import chunked
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind, Queue
from curation import vectors
from curation.dedup.overlaps import flag_overlaps
from curation.dedup.planning import make_plan
from curation.dedup.pool import read_pool
from curation.dedup.saving import save
from curation.models import DedupRules, Pair, Reason
from curation.sources.uploads import release_uploads

if TYPE_CHECKING:
    from curation.dedup.comparing import Method

_QUERIES_AT_ONCE = 10_000


def work(lease: Lease) -> dict[str, Any]:
    """Compare the queries that are new since the last run. What people decided stands."""
    project, fast = lease.project, lease.options.get("fast", False)
    counts = lease.job.checkpoint
    counts.update({"exact": 0, "paraphrases": 0, **counts})
    lease.begin("copies")
    plan = make_plan(read_pool(project, fast=fast), partial(_method, lease))
    lease.begin("saving", total=len(plan))
    with lease.commit():
        # The plan asks these afresh.
        new = among([entry.id for entry, _steps in plan])
        project.pairs.filter(Q(query__in=new) | Q(match__in=new), decision="").delete()
    for part in chunked(plan, _QUERIES_AT_ONCE):
        with lease.commit(advance=len(part)):
            for drop in save(project, part, fast=fast):
                counts["exact" if drop.reason == Reason.DUPLICATE else "paraphrases"] += 1
    result = {
        **counts,
        "merged": counts["exact"] + counts["paraphrases"],
        "to_review": Pair.objects.filter(project=project).pending().count(),
    }
    if lease.options.get("files"):
        # The file's own texts are not the project's to keep, nor are their vectors.
        result["overlaps"] = flag_overlaps(lease, partial(_method, lease, store=False))
    return result


def _method(lease: Lease, store: bool = True) -> "Method":
    from curation.dedup import likelihood
    from curation.dedup.comparing import Method

    encoder, fast = vectors.load_encoder(lease), lease.options.get("fast", False)
    translations = DedupRules.of(lease.project).merge_translations
    if not likelihood.is_fitted_to(encoder.table.fingerprint):
        lease.warn(
            f"Dedup is not tuned for {settings.EMBEDDING_MODEL}, so it merges only queries that "
            "have the same words."
        )
    if fast and translations:
        lease.warn("A fast run cannot find translations; a full run will.")
    embed = None if fast else partial(vectors.embed, lease, store=store)
    return Method(encoder, embed, translations, report=lease.begin)


KIND = JobKind(
    "dedup",
    _("Dedup"),
    work,
    summary=_(
        "Merged: %(merged)d (exact copies %(exact)d, paraphrases %(paraphrases)d). "
        "Pairs to review: %(to_review)d."
    ),
    after=release_uploads,
    phases={
        "copies": _("Finding copies"),
        **vectors.PHASES,
        "words": _("Reading the words"),
        "searching": _("Finding neighbours"),
        "comparing": _("Comparing"),
        "saving": _("Saving"),
        "reading": _("Reading %(subject)s"),
    },
    queue=Queue.EMBEDDING,
)
