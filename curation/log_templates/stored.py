"""A project's templates. One that is found in any file is taken off the queries of all."""

import random
from collections import Counter
from collections.abc import Iterator

from django.db.models import Max, Min, QuerySet
from django.db.models.functions import Left, Right

from benchwright.chunks import chunked, chunked_values
from benchwright.database.locks import lock_curating
from benchwright.jobs.lease import Lease
from benchwright.models import JobState, Project
from benchwright.notices import Notice
from curation.log_templates.finding import FEWEST_TEXTS, Templates
from curation.models import Query, Side, Source, SourceKind, TemplatePart

_SAMPLE_ROWS = 4000
_SAMPLE_CHARACTERS = 40_000_000


def templates_of(project: Project) -> Templates:
    parts = list(TemplatePart.objects.filter(source__project=project).values_list("side", "text"))
    return Templates(
        openings=[text for side, text in parts if side == Side.OPENING],
        endings=[text for side, text in parts if side == Side.ENDING],
    )


def find_templates(lease: Lease, sources: QuerySet[Source] | None = None) -> Templates:
    """Search the files, by default the project's, that were not searched yet.

    Stages call it too, for files that were adopted, or imported by 0.1.0.
    """
    sources = lease.project.sources.all() if sources is None else sources
    logs = sources.filter(kind=SourceKind.QUERIES, undone_at=None, searched_for_templates=False)
    for source in logs:
        parts = _parts_in(source)
        with lease.commit(lock=lock_curating):
            # A file that is still being read, or was stopped halfway, is searched again.
            is_whole = source.job_id == lease.job.pk or source.job.state == JobState.DONE
            Source.objects.filter(pk=source.pk).update(searched_for_templates=is_whole)
            source.templates.all().delete()
            TemplatePart.objects.bulk_create(parts)
            if parts:
                source.queries.filter(compared=True).update(skimmed=True)
                lease.warn(_notice_of(source))
    return templates_of(lease.project)


def delete_unused_templates(project: Project) -> None:
    """After an erasure: what few queries have may be one person's, and no service's."""
    queries = project.queries.order_by()
    for part in TemplatePart.objects.filter(source__project=project):
        cut = Left if part.side == Side.OPENING else Right
        edge = cut("revision__question", len(part.text))
        having = queries.alias(edge=edge).filter(edge=part.text)
        if having[:FEWEST_TEXTS].count() < FEWEST_TEXTS:
            part.delete()


def _parts_in(source: Source) -> list[TemplatePart]:
    templates = Templates.found_in(list(_sample_of(source)))
    if not templates:
        return []
    counts = Counter[tuple[str, str]]()
    for _pk, question in chunked_values(source.queries.all(), "revision__question"):
        split = templates.split(question)
        counts.update([(Side.OPENING, split.opening), (Side.ENDING, split.ending)])
    return [
        TemplatePart(source=source, side=side, text=text, rows=rows)
        for (side, text), rows in counts.items()
        if text and rows >= FEWEST_TEXTS
    ]


def _sample_of(source: Source) -> Iterator[str]:
    span = source.queries.aggregate(first=Min("pk", default=1), last=Max("pk", default=0))
    # Some of these may be other projects', whose imports ran at the same time.
    ids = range(span["first"], span["last"] + 1)
    size = 0
    for chunk in chunked(random.Random(0).sample(ids, min(len(ids), _SAMPLE_ROWS))):
        rows = Query.objects.filter(pk__in=chunk).values_list("source_file", "revision__question")
        texts = [text for file, text in rows if file == source.pk]
        size += sum(map(len, texts))
        yield from texts
        if size > _SAMPLE_CHARACTERS:
            return


def _notice_of(source: Source) -> str:
    return Notice(
        "Many questions of %(name)s begin or end with the same text, which the file's page shows. "
        "Dedup, classify and topics read past this template; models get all of it.",
        name=source.name,
    )
