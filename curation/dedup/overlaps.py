"""`dedup --against`: flagging the queries that another benchmark or a training set also has."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from django.db.models import QuerySet

from benchwright.chunks import chunked
from benchwright.jobs.lease import Lease
from benchwright.models import Project
from benchwright.notices import Notice
from curation.dedup.folding import exact_key
from curation.ingest.parsing import LogOptions, QueryRow, read_queries
from curation.log_templates.stored import templates_of
from curation.models import Finding, Overlap, Query
from curation.models.dedup import Closeness
from curation.models.findings import OVERLAP
from curation.privacy.erased import erasure_key
from curation.privacy.rules import cleaner_of
from curation.readers import Parsed, Reading
from curation.sources.uploads import Upload, from_storage

if TYPE_CHECKING:
    from curation.dedup.comparing import Method

# A training set may be far larger than the memory.
_ROWS_AT_ONCE = 100_000
_CHARACTERS_AT_ONCE = 20_000_000
# The flag quotes this many of the question's first characters, and lapses if they are edited.
_QUOTED_CHARACTERS = 80


class _Row(NamedTuple):
    line: int
    source_id: str
    text: str


class _Match(NamedTuple):
    # Matches are compared as tuples, and the greater is the better.
    exact: bool
    close: bool
    score: float
    row: _Row


def read_outside(file: IO[bytes], name: str, how: Mapping[str, Any]) -> Reading[QueryRow]:
    """A model that is trained on a conversation has seen all its turns."""
    return read_queries(file, name, replace(LogOptions(**how), all_turns=True), lambda row: row)


def open_overlaps(project: Project) -> QuerySet[Overlap]:
    flags = Finding.objects.filter(project=project, name=OVERLAP, query__dropped="").open()
    return Overlap.objects.filter(finding__in=flags).select_related("finding__query__revision")


def flag_overlaps(lease: Lease, method: "Callable[[], Method]") -> int:
    """Check each of the job's files. Returns how many kept queries overlap one of them."""
    for stored in lease.options["files"]:
        with from_storage([stored]) as (upload,):
            _flag(lease, stored["name"], _best_matches(lease, upload, method))
    names = [stored["name"] for stored in lease.options["files"]]
    found = open_overlaps(lease.project).filter(file__in=names)
    return found.order_by().values("finding__query").distinct().count()


def _best_matches(
    lease: Lease, upload: Upload, method: "Callable[[], Method]"
) -> dict[int, _Match]:
    from curation.dedup.matching import find_overlaps

    queries = lease.project.queries
    templates = templates_of(lease.project)
    whole = list(queries.contenders().values_list("pk", "revision__question"))
    own = [(pk, templates.user_words(text)) for pk, text in whole]
    # The file may have the wording of a query that was merged away.
    merged = queries.filter(duplicate_of__in=queries.contenders())
    keys = [
        (exact_key(templates.user_words(text)), pk)
        for pk, text in [*whole, *merged.values_list("duplicate_of", "revision__question")]
    ]
    best: dict[int, _Match] = {}
    for rows in _read_batches(lease, upload):
        rows = [row._replace(text=templates.user_words(row.text)) for row in rows]
        distinct = {exact_key(row.text): row for row in reversed(rows)}
        for key, pk in keys:
            if key in distinct and not (pk in best and best[pk].exact):
                best[pk] = _Match(exact=True, close=True, score=1, row=distinct[key])
        rest = [(pk, text) for pk, text in own if not (pk in best and best[pk].exact)]
        if not rest:
            continue
        rows = list(distinct.values())
        own_texts = [text for _pk, text in rest]
        for pair in find_overlaps(own_texts, [row.text for row in rows], method()):
            pk, _text = rest[pair.first]
            match = _Match(exact=False, close=pair.close, score=pair.score, row=rows[pair.second])
            best[pk] = max(best.get(pk, match), match)
    return best


def _read_batches(lease: Lease, upload: Upload) -> Iterator[list[_Row]]:
    lease.begin("reading", subject=upload.name)
    reading = read_outside(upload.file, upload.name, lease.options["how"])
    clean = cleaner_of(lease.project)
    erased = set(lease.project.erasures.values_list("key", flat=True))
    rows: list[_Row] = []
    size = 0
    bad = 0
    first_bad = ""
    for row in reading:
        if not isinstance(row, Parsed):
            bad += 1
            first_bad = first_bad or Notice(
                "line %(line)s: %(reason)s", line=row.line, reason=row.reason
            )
            continue
        text = clean(row.value.content.question).strip()
        if not text or (erased and erasure_key(text) in erased):
            continue
        rows.append(_Row(row.line, clean(row.value.source_id)[:200], text))
        size += len(text)
        if len(rows) == _ROWS_AT_ONCE or size > _CHARACTERS_AT_ONCE:
            yield rows
            rows = []
            size = 0
    if rows:
        yield rows
    for warning in reading.warnings:
        lease.warn(warning)
    if bad:
        lease.warn(
            Notice(
                "Rows of %(name)s that could not be checked: %(count)s (%(first)s).",
                name=upload.name,
                count=bad,
                first=first_bad,
            )
        )


def _flag(lease: Lease, name: str, matches: dict[int, _Match]) -> None:
    """Replace what an earlier check of a file of this name found, but for what people dismissed."""
    earlier = Finding.objects.filter(project=lease.project, overlap__file=name)
    lease.begin("saving", total=len(matches))
    with lease.commit():
        earlier.filter(dismissed_at=None).delete()
        dismissed = set(earlier.values_list("query", "overlap__text"))
    to_flag = [pk for pk, match in matches.items() if (pk, match.row.text) not in dismissed]
    for ids in chunked(to_flag):
        with lease.commit(advance=len(ids)):
            findings = Finding.objects.bulk_create(
                Finding(
                    project=lease.project,
                    query=query,
                    revision=query.current,
                    name=OVERLAP,
                    words=query.current.question[:_QUOTED_CHARACTERS],
                )
                for query in Query.objects.filter(pk__in=ids).select_related("revision")
            )
            Overlap.objects.bulk_create(
                _overlap(finding, name, matches[finding.query_id]) for finding in findings
            )


def _overlap(finding: Finding, name: str, match: _Match) -> Overlap:
    if match.exact:
        closeness = Closeness.COPY
    elif match.close:
        closeness = Closeness.PARAPHRASE
    else:
        closeness = Closeness.SIMILAR
    return Overlap(
        finding=finding, file=name, closeness=closeness, score=match.score, **match.row._asdict()
    )
