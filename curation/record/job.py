from collections import defaultdict
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from django.db.models import F
from django.utils.translation import gettext_lazy as _

from benchwright.errors import Refused
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind
from benchwright.judging.kinds import KINDS
from benchwright.llm.replies import Status
from benchwright.text import digest
from curation.models import Answer, Basis, Query, Rating, Source, SourceKind
from curation.models.answers import RECORDED
from curation.privacy.rules import reply_cleaner_of
from curation.readers import BadRow, Invalid, Parsed
from curation.record.ids import queries_named
from curation.record.parsing import RecordRow, read_records
from curation.sources.importing import Importer, Saved, import_files
from curation.sources.uploads import release_uploads


def work(lease: Lease) -> dict[str, Any]:
    counts = lease.job.checkpoint
    counts.update({"answers": 0, "ratings": 0, **counts})

    def save(source: Source, rows: list[Parsed[RecordRow]]) -> Saved:
        chunk = _Chunk(lease, [row.value for row in rows])
        added, rejected = 0, []
        for row in rows:
            try:
                added += chunk.add(row.value)
            except Invalid as reason:
                text = f"{row.value.question_id}, {row.value.model}"
                rejected.append(BadRow(row.line, str(reason), text))
        counts["answers"] += len(Answer.objects.bulk_create(chunk.new_answers))
        counts["ratings"] += len(Rating.objects.bulk_create(chunk.new_ratings))
        return Saved(added, rejected)

    read = partial(
        read_records,
        encoding=lease.options["encoding"],
        model=lease.options["model"],
    )
    try:
        return {**import_files(lease, Importer(SourceKind.RECORDS, read, save)), **counts}
    except Refused as refusal:
        refusal.result.update(counts)
        raise


class _Chunk:
    """Matches rows to queries. A row that differs from what is stored supersedes it."""

    def __init__(self, lease: Lease, rows: list[RecordRow]) -> None:
        self._clean = reply_cleaner_of(lease.project)
        self.new_answers: list[Answer] = []
        self.new_ratings: list[Rating] = []
        self._rates_in_line = any(row.answer and row.rating for row in rows)
        project, ids = (
            lease.project,
            {id for row in rows for id in (row.question_id, row.long_id) if id},
        )
        self._queries = queries_named(
            project, ids, lease.options["source"], lease.options["release"]
        )
        queries = [query for own in self._queries.values() for query in own]
        prompts = {digest(query.current.posed) for query in queries}
        answers = project.answers.filter(settings=RECORDED, prompt_hash__in=prompts)
        self._answers: defaultdict[tuple[str, str], list[Answer]] = defaultdict(list)
        for answer in sorted(answers.order_by(), key=lambda answer: answer.pk):
            self._answers[answer.prompt_hash, answer.model].append(answer)
        recorded = Rating.objects.filter(query__in=queries, basis=Basis.RECORDED).order_by()
        ratings = sorted(
            recorded.annotate(reference=F("revision__reference")), key=lambda rating: rating.pk
        )
        self._references = {rating.pk: rating.reference for rating in ratings}
        self._ratings: dict[tuple[int, str, str, str], Rating] = {
            (r.query_id, r.key, r.model, r.rater): r for r in ratings
        }

    def add(self, row: RecordRow) -> bool:
        query = self._match(row.long_id if row.long_id in self._queries else row.question_id)
        if row.answer:
            row = replace(row, answer=self._clean(query.current, row.answer))
        prompt = digest(query.current.posed)
        before = len(self.new_answers) + len(self.new_ratings)
        samples = self._answers[prompt, row.model]
        # Two queries may have one question, and each its own answer.
        own = [sample for sample in samples if sample.query_id == query.pk]
        answer = next(reversed(own if own or row.answer else samples), None)
        # Where answers have rows of their own, a rating's empty cell is no empty reply.
        blank = row.rating and not row.answer and (answer or not self._rates_in_line)
        new = answer is None or answer.text != row.answer
        if KINDS[query.current.kind].runs_code:
            # Each row is one more sample, and takes the place of none.
            new = sum(sample.text == row.answer for sample in samples) < row.occurrence
        if row.answer is not None and not blank and new:
            answer = Answer(
                project_id=query.project_id,
                query=query,
                prompt_hash=prompt,
                model=row.model,
                settings=RECORDED,
                sample=len(samples),
                status=Status.OK if row.answer.strip() else Status.EMPTY,
                text=row.answer,
            )
            samples.append(answer)
            self.new_answers.append(answer)
        if row.rating:
            key = (query.pk, prompt, row.model, row.rating.rater)
            old = self._ratings.get(key)
            outdated = old and answer and old.answer_id not in (None, answer.pk)
            reference = query.current.reference
            if (
                not old
                or outdated
                or self._references.get(old.pk, "") not in ("", reference)
                or (old.score, old.max_score) != (row.rating.score, row.rating.max_score)
            ):
                self._ratings[key] = Rating(
                    query=query,
                    revision=query.current,
                    answer=answer,
                    model=row.model,
                    key=prompt,
                    basis=Basis.RECORDED,
                    **asdict(row.rating),
                )
                self.new_ratings.append(self._ratings[key])
        return len(self.new_answers) + len(self.new_ratings) > before

    def _match(self, question_id: str) -> Query:
        queries = self._queries.get(question_id)
        if not queries:
            raise Invalid(f"no query has the id “{question_id}”")
        if len({query.duplicate_of_id or query.pk for query in queries}) > 1:
            raise Invalid(
                f"{len(queries)} queries have the id “{question_id}”; use --source or --release"
            )
        # The record stays with its own query, and `difficulty` follows the merge when it reads.
        # That way, undoing a merge leaves each question with its own answers.
        return min(queries, key=lambda query: query.duplicate_of_id is not None)


KIND = JobKind(
    "record",
    _("Record"),
    work,
    summary=_(
        "Rows read: %(read)d. New answers %(answers)d, new ratings %(ratings)d, "
        "known %(known)d, rejected %(rejected)d."
    ),
    after=release_uploads,
    phases={"reading": _("Reading %(subject)s")},
)
