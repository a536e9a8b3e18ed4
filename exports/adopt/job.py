"""Turning a published benchmark into a release.

All is checked first. Its queries are then added a chunk at a time, as a log's are, and the release
appears at the end. If the job is stopped, the next adoption takes over the queries that it added.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from django.utils.translation import gettext_lazy as _

from annotation.checks.base import CheckInput
from annotation.checks.criteria import NoPositivePoints
from annotation.checks.kinds import Incomplete, RepeatedOptions
from annotation.checks.reference import PersonalData
from annotation.checks.runner import QUICK, replace_findings
from benchwright.access import audit
from benchwright.chunks import chunked
from benchwright.database.bulk import among
from benchwright.database.locks import lock_curating
from benchwright.errors import Refused
from benchwright.items.content import ItemContent
from benchwright.jobs.lease import Lease, LeaseLost
from benchwright.jobs.registry import JobKind
from benchwright.notices import Notice
from curation.ingest.intake import AdmittedRow, request_flags
from curation.ingest.job import add_rows
from curation.ingest.parsing import QueryRow
from curation.language import detect_language
from curation.models import Finding, IntakeRules, Query, Rejection, Source, SourceKind, Stage
from curation.privacy.redaction import PatternTooSlow, Redactor
from curation.privacy.rules import cleaner_of
from curation.privacy.suspects import find_suspects
from curation.readers import Parsed
from curation.sources.importing import excerpt_of
from curation.sources.uploads import from_storage, release_uploads
from exports.adopt.following import (
    find_earlier_queries,
    find_left_over,
    fingerprint_of,
    refuse_erased,
    update_query,
)
from exports.adopt.reading import BenchmarkFile, Row, read_files
from exports.formats.item import TEST, Item, QuestionId, as_id
from exports.models import Release
from exports.releases.lineage import EarlierItem, fresh_numbers, lineage_of
from exports.releases.storing import (
    ItemToRelease,
    begin_release,
    discard,
    discard_overtaken,
    publish,
    store_items,
    unfinished,
)
from exports.sets.checklist import PERSONAL
from exports.sets.releasing import add_card_record

_ADDED_AT_ONCE = 2000
# Each takes several statements, while annotators wait.
_UPDATED_AT_ONCE = 50


class _SavedRow(NamedTuple):
    query_id: int
    revision_id: int


class _Identity(NamedTuple):
    question_id: QuestionId
    # For the formats that need an integer id.
    number: int


def work(lease: Lease) -> dict[str, Any]:
    result = lease.job.checkpoint
    if not result:
        lease.begin("reading")
        with from_storage(lease.options["files"]) as uploads:
            skip_bad = lease.options.get("skip_bad", False)
            files = read_files(uploads, lease.options["how"], skip_bad, lease.warn)
        adoption = _Adoption(lease, files)
        release = begin_release(lease.actor, lease.project, lease.options["version"])
        try:
            adoption.save(release)
        except (Refused, LeaseLost):
            discard(unfinished(lease.project).filter(pk=release.pk))
            raise
    discard_overtaken(lease.project)
    return dict(result)


class _Adoption:
    def __init__(self, lease: Lease, files: Sequence[BenchmarkFile]) -> None:
        self.lease = lease
        self.project = lease.project
        self.files = files
        self.rows = [row for file in files for row in file.rows]
        # Even if the project does not redact its logs: the items are only flagged, never changed.
        rules = IntakeRules.of(self.project)
        self.redactor = Redactor(rules.patterns, rules.allowed)
        self.flags = [self._findings(row.parsed.content) for row in self.rows]
        self.admitted = [self._admit(row.parsed) for row in self.rows]

    def save(self, release: Release) -> None:
        project = self.project
        parsed = [row.parsed for row in self.rows]
        lineage = lineage_of(project)
        refuse_erased(project, parsed)
        queries = find_earlier_queries(parsed, lineage)
        earlier = [lineage[query.pk] if query else None for query in queries]
        identities = list(_identify(parsed, earlier, lineage))
        ids = [identity.question_id for identity in identities]
        new = queries.count(None)
        for chunk in chunked(find_left_over(project, ids, queries).items()):
            self._take_over(dict(chunk))
            for index, query in chunk:
                queries[index] = query
        self.lease.begin("saving", total=2 * len(self.rows))
        saved = self._update_earlier(queries) | self._add_new(queries, ids)
        items = (
            ItemToRelease(
                item=_item(self.rows[index], identity.question_id, earlier[index]),
                number=identity.number,
                query=saved[index].query_id,
                revision=saved[index].revision_id,
            )
            for index, identity in enumerate(identities)
        )
        store_items(release, items, self.lease.count)
        add_card_record(release, files=list(self.lease.job.sources.order_by("position")))
        flagged = Finding.objects.filter(query__release_items__release=release, name__in=PERSONAL)
        count = flagged.open().order_by().values("query").distinct().count()
        if count:
            self.lease.warn(
                Notice(
                    "Items that may hold personal data, flagged and left as they are: %(count)s.",
                    count=count,
                )
            )
        with self.lease.commit(lock=lock_curating):
            publish(release)
            audit(
                self.lease.actor, project, "release.adopt", release=release.pk, items=release.size
            )
            self.lease.job.checkpoint.update(
                version=release.version,
                items=release.size,
                sha256=release.sha256,
                rejected=sum(len(file.rejected) for file in self.files),
                new=new,
                flagged=count,
            )

    def _findings(self, content: ItemContent) -> list[Finding]:
        checked = CheckInput(**content.values(), redactor=self.redactor)
        checks = [PersonalData(), RepeatedOptions(), NoPositivePoints()]
        if content.reference:
            checks.append(Incomplete())
        return [finding for check in checks for finding in check.find(checked)]

    def _admit(self, row: QueryRow) -> AdmittedRow:
        """The other columns are not the benchmark's text, and are redacted as a log's are."""
        try:
            row = replace(row, metadata=self.redactor.redact_value(row.metadata, set()))
        except PatternTooSlow as cause:
            raise Refused(Notice("Nothing was adopted: %(cause)s.", cause=cause)) from None
        question = row.content.question
        suspects = find_suspects("\n\n".join(row.content.texts(["history", "question"])))
        flags = [*request_flags(row), *suspects]
        return AdmittedRow(row, detect_language(question), "", [], {}, flags)

    def _take_over(self, left_over: dict[int, Query]) -> None:
        """They may be from another file, whose other columns must not pass for this one's."""
        changed = []
        for index, query in left_over.items():
            row = self.admitted[index].row
            if (query.metadata, query.asked_at) != (row.metadata, row.asked_at):
                query.metadata = row.metadata
                query.asked_at = row.asked_at
                changed.append(query)
        with self.lease.commit():
            Query.objects.bulk_update(changed, ["metadata", "asked_at"])

    def _update_earlier(self, queries: Sequence[Query | None]) -> dict[int, _SavedRow]:
        """Update the queries that earlier releases have. The result is by the row's index."""
        saved = {}
        changed = []
        for index, query in enumerate(queries):
            if query and query.current.content == self.rows[index].parsed.content:
                saved[index] = _SavedRow(query.pk, query.current.pk)
            elif query:
                changed.append((index, query.pk))
        self.lease.count(len(saved))
        replaced = 0
        for chunk in chunked(changed, _UPDATED_AT_ONCE):
            with self.lease.commit(advance=len(chunk)):
                for index, pk in chunk:
                    # Read again: people have gone on working.
                    query = Query.objects.select_related("revision").get(pk=pk)
                    before = query.revision_id
                    revision, worked_on = update_query(query, self.rows[index].parsed.content)
                    saved[index] = _SavedRow(pk, revision.pk)
                    replaced += worked_on
                    if query.revision_id != before:
                        self._flag_changed(index, query)
        if replaced:
            self.lease.warn(
                Notice(
                    "Items that people had worked on here, and that now have the file's text: "
                    "%(count)s. Their history has the earlier one.",
                    count=replaced,
                )
            )
        return saved

    def _flag_changed(self, index: int, query: Query) -> None:
        for name, words in self.admitted[index].findings:
            fields = {"project": self.project, "revision": query.current}
            query.findings.get_or_create(name=name, words=words, defaults=fields)
        if self.flags[index]:
            replace_findings(query, QUICK, self.flags[index])

    def _add_new(
        self, queries: Sequence[Query | None], ids: Sequence[QuestionId]
    ) -> dict[int, _SavedRow]:
        """Add a source for each file, and a query for each new row."""
        by_file = defaultdict(list)
        saved = dict[int, _SavedRow]()
        for index, row in enumerate(self.rows):
            if queries[index] is None:
                by_file[row.position].append(index)
        for position, file in enumerate(self.files):
            source = self._source_of(position, file)
            for chunk in chunked(by_file[position], _ADDED_AT_ONCE):
                with self.lease.commit(advance=len(chunk), lock=lock_curating):
                    saved.update(self._add(source, {index: ids[index] for index in chunk}))
            with self.lease.commit(lock=lock_curating):
                source.read = len(file.rows) + len(file.rejected)
                source.known = len(file.rows) - source.added
                source.save(update_fields=["read", "known"])
        return saved

    def _source_of(self, position: int, file: BenchmarkFile) -> Source:
        """A resumed job has made it already."""
        reading = file.reading
        clean = cleaner_of(self.project)
        facts = {name: getattr(reading, name) for name in ("name", "format", "encoding", "columns")}
        facts.update(read=len(file.rejected), rejected=len(file.rejected))
        with self.lease.commit(lock=lock_curating):
            source, created = self.lease.job.sources.get_or_create(
                project=self.project, position=position, kind=SourceKind.QUERIES, defaults=facts
            )
            Rejection.objects.bulk_create(
                Rejection(
                    source=source, line=bad.line, reason=bad.reason, excerpt=excerpt_of(bad, clean)
                )
                for bad in (file.rejected if created else [])
            )
        return source

    def _add(self, source: Source, ids: dict[int, QuestionId]) -> dict[int, _SavedRow]:
        """Both are by the row's index."""
        for index, question_id in ids.items():
            parsed = self.admitted[index].row
            parsed.source_id = str(question_id)
            parsed.fingerprint = fingerprint_of(question_id)
        rows = [Parsed(self.rows[index].line, self.admitted[index], 0) for index in ids]
        added = Query.objects.filter(pk__in=among(list(add_rows(source, rows))))
        added.update(stage=Stage.ADOPTED, touched=True)
        source.read += len(rows)
        source.added += len(rows)
        source.save(update_fields=["read", "added"])
        saved = dict(
            zip(ids, map(_SavedRow._make, added.values_list("pk", "revision")), strict=True)
        )
        findings = {}
        for index, row in saved.items():
            for finding in self.flags[index]:
                finding.project = self.project
                finding.query_id = row.query_id
                finding.revision_id = row.revision_id
                findings[index, finding.name, finding.words] = finding
        Finding.objects.bulk_create(findings.values())
        return saved


def _identify(
    rows: Sequence[QueryRow], earlier: Sequence[EarlierItem | None], lineage: dict[int, EarlierItem]
) -> Iterator[_Identity]:
    given = {as_id(row.source_id) for row in rows}
    fresh = fresh_numbers(lineage, given)
    for row, before in zip(rows, earlier, strict=True):
        if before:
            question_id = before.question_id
        elif row.source_id:
            question_id = as_id(row.source_id)
        else:
            question_id = next(fresh)
        if isinstance(question_id, int):
            # An integer id is its own number, even if a text id had that number before.
            yield _Identity(question_id, question_id)
        elif before and before.number not in given:
            yield _Identity(question_id, before.number)
        else:
            yield _Identity(question_id, next(fresh))


def _item(row: Row, question_id: QuestionId, earlier: EarlierItem | None) -> Item:
    return Item(
        **row.parsed.content.values(),
        question_id=question_id,
        split=row.split or (earlier.split if earlier else TEST),
        null_evidence=not row.parsed.has_evidence_list,
    )


KIND = JobKind(
    "adopt",
    _("Adopt"),
    work,
    summary=_("Adopted as version %(version)s. Items: %(items)d, of which %(new)d are new here."),
    phases={"reading": _("Reading the files"), "saving": _("Saving")},
    after=release_uploads,
)
