from typing import Any

import numpy as np
from django.utils.translation import gettext_lazy as _

from benchwright.chunks import chunked
from benchwright.database.bulk import insert
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind, Queue
from curation import vectors
from curation.log_templates.stored import find_templates
from curation.models import Placing, Query
from curation.queries.subjects import subjects_of
from curation.topics import layout

_DEFAULT_MAX_TOPICS = 40


def work(lease: Lease) -> dict[str, Any]:
    """Cluster the kept queries afresh. The old topics stay until the new ones are whole."""
    topics = lease.project.topics
    subjects = subjects_of(lease.project.queries.kept(), find_templates(lease))
    with lease.commit():
        topics.filter(ready=False).delete()
    if subjects:
        _fill(lease, list(subjects), list(subjects.values()))
    with lease.commit():
        topics.filter(ready=True).delete()
        count = topics.update(ready=True)
    return {"topics": count, "queries": len(subjects)}


def _fill(lease: Lease, ids: list[int], texts: list[str]) -> None:
    from curation.topics.clustering import cluster

    matrix = vectors.embed(lease, texts, throughout=True)
    lease.begin("clustering")
    count = lease.options.get("count") or min(_DEFAULT_MAX_TOPICS, round((len(ids) / 2) ** 0.5))
    clusters = cluster(texts, matrix, count)
    places = layout.place(
        np.array([each.centre for each in clusters]), [len(each.rows) for each in clusters]
    )
    lease.begin("saving", total=len(ids))
    for each, (x, y) in zip(clusters, places, strict=True):
        with lease.commit(advance=len(each.rows)):
            topic = lease.project.topics.create(keywords=each.keywords, x=x, y=y)
            for chunk in chunked(zip((ids[row] for row in each.rows), each.closeness, strict=True)):
                # An import may have been undone meanwhile.
                existing = set(
                    Query.objects.filter(pk__in=dict(chunk)).values_list("pk", flat=True)
                )
                placings = [(pk, closeness) for pk, closeness in chunk if pk in existing]
                insert(Placing, ["query", "closeness"], placings, topic_id=topic.pk)


KIND = JobKind(
    "topics",
    _("Topics"),
    work,
    summary=_("Topics: %(topics)d, of %(queries)d kept queries."),
    phases={**vectors.PHASES, "clustering": _("Clustering"), "saving": _("Saving")},
    queue=Queue.EMBEDDING,
)
