"""Turning a published benchmark into a release, in one transaction."""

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
from benchwright.errors import Refused
from benchwright.items.content import ItemContent
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind
from benchwright.notices import Notice
from curation.ingest.intake import AdmittedRow, request_flags
from curation.ingest.job import add_rows
from curation.ingest.parsing import QueryRow
from curation.language import detect_language
from curation.models import Finding, IntakeRules, Query, Rejection, SourceKind, Stage
from curation.privacy.redaction import PatternTooSlow, Redactor
from curation.privacy.rules import cleaner_of
from curation.privacy.suspects import find_suspects
from curation.readers import Parsed
from curation.sources.importing import excerpt_of
from curation.sources.uploads import from_storage, release_uploads
from exports.adopt.following import (
    find_earlier_queries,
    fingerprint_of,
    refuse_erased,
    update_query,
)
from exports.adopt.reading import BenchmarkFile, Row, read_files
from exports.formats.item import TEST, Item, QuestionId, as_id
from exports.releases.lineage import EarlierItem, fresh_numbers, lineage_of
from exports.releases.storing import ItemToRelease, require_new_version, store_release
from exports.sets.checklist import PERSONAL
from exports.sets.releasing import save_card_record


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
        lease.begin("saving")
        with lease.commit():
            result.update(adoption.save())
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

    def save(self) -> dict[str, Any]:
        project = self.project
        version = self.lease.options["version"]
        require_new_version(project, version)
        parsed = [row.parsed for row in self.rows]
        lineage = lineage_of(project)
        refuse_erased(project, parsed)
        queries = find_earlier_queries(parsed, lineage)
        earlier = [lineage[query.pk] if query else None for query in queries]
        identities = list(_identify(parsed, earlier, lineage))
        saved = self._update_earlier(queries)
        saved |= self._add_new(queries, [identity.question_id for identity in identities])
        self._save_findings(saved)
        items = (
            ItemToRelease(
                item=_item(self.rows[index], identity.question_id, earlier[index]),
                number=identity.number,
                query=saved[index].query_id,
                revision=saved[index].revision_id,
            )
            for index, identity in enumerate(identities)
        )
        release = store_release(self.lease.actor, project, version, items)
        save_card_record(release, files=list(self.lease.job.sources.order_by("position")))
        audit(self.lease.actor, project, "release.adopt", release=release.pk, items=release.size)
        flagged = Finding.objects.filter(query__release_items__release=release, name__in=PERSONAL)
        count = flagged.open().order_by().values("query").distinct().count()
        if count:
            self.lease.warn(
                Notice(
                    "Items that may hold personal data, flagged and left as they are: %(count)s.",
                    count=count,
                )
            )
        facts = {"version": version, "items": release.size, "sha256": release.sha256}
        facts["rejected"] = sum(len(file.rejected) for file in self.files)
        return {**facts, "new": queries.count(None), "flagged": count}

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

    def _update_earlier(self, queries: Sequence[Query | None]) -> dict[int, _SavedRow]:
        """Update the queries that earlier releases have. The result is by the row's index."""
        saved = {}
        replaced = 0
        for index, query in enumerate(queries):
            if query:
                before = query.revision_id
                revision, worked_on = update_query(query, self.rows[index].parsed.content)
                saved[index] = _SavedRow(query.pk, revision.pk)
                replaced += worked_on
                if query.revision_id == before:
                    self.flags[index] = []
                    continue
                for name, words in self.admitted[index].findings:
                    fields = {"project": self.project, "revision": revision}
                    query.findings.get_or_create(name=name, words=words, defaults=fields)
        if replaced:
            self.lease.warn(
                Notice(
                    "Items that people had worked on here, and that now have the file's text: "
                    "%(count)s. Their history has the earlier one.",
                    count=replaced,
                )
            )
        return saved

    def _add_new(
        self, queries: Sequence[Query | None], ids: Sequence[QuestionId]
    ) -> dict[int, _SavedRow]:
        """Add a source for each file, and a query for each new row."""
        by_file = defaultdict(list)
        saved = dict[int, _SavedRow]()
        for index, row in enumerate(self.rows):
            by_file[row.position].append(index)
        clean = cleaner_of(self.project)
        for position, file in enumerate(self.files):
            reading = file.reading
            new = [index for index in by_file[position] if queries[index] is None]
            source = self.lease.job.sources.create(
                project=self.project,
                position=position,
                kind=SourceKind.QUERIES,
                name=reading.name,
                **{name: getattr(reading, name) for name in ("format", "encoding", "columns")},
                read=len(file.rows) + len(file.rejected),
                added=len(new),
                known=len(file.rows) - len(new),
                rejected=len(file.rejected),
            )
            Rejection.objects.bulk_create(
                Rejection(
                    source=source, line=bad.line, reason=bad.reason, excerpt=excerpt_of(bad, clean)
                )
                for bad in file.rejected
            )
            for index in new:
                parsed = self.admitted[index].row
                parsed.source_id = str(ids[index])
                parsed.fingerprint = fingerprint_of(ids[index])
            add_rows(
                source, [Parsed(self.rows[index].line, self.admitted[index], 0) for index in new]
            )
            source.queries.update(stage=Stage.ADOPTED, touched=True)
            added = map(_SavedRow._make, source.queries.values_list("pk", "revision"))
            saved.update(zip(new, added, strict=True))
        return saved

    def _save_findings(self, saved: dict[int, _SavedRow]) -> None:
        for index, findings in enumerate(self.flags):
            if findings:
                replace_findings(Query.objects.get(pk=saved[index].query_id), QUICK, findings)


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
