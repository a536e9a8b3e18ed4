from collections import defaultdict
from dataclasses import asdict
from functools import partial
from typing import Any

from django.utils.translation import gettext_lazy as _

from benchwright.errors import Refused
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind
from benchwright.llm.replies import Status
from benchwright.models import Project
from benchwright.text import digest
from curation.models import Answer, Basis, Query, Rating, Source, SourceKind
from curation.models.answers import RECORDED
from curation.privacy.rules import cleaner_of
from curation.readers import BadRow, Invalid, Parsed
from curation.record.parsing import RecordRow, read_records
from curation.sources.importing import Importer, Saved, import_files
from curation.sources.uploads import release_uploads


def work(lease: Lease) -> dict[str, Any]:
    counts = lease.job.checkpoint
    counts.update({"answers": 0, "ratings": 0, **counts})

    def save(source: Source, rows: list[Parsed[RecordRow]]) -> Saved:
        chunk = _Chunk(lease.project, lease.options["source"], [row.value for row in rows])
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
        read_records, encoding=lease.options["encoding"], clean=cleaner_of(lease.project)
    )
    try:
        return {**import_files(lease, Importer(SourceKind.RECORDS, read, save)), **counts}
    except Refused as refusal:
        refusal.result.update(counts)
        raise


class _Chunk:
    """Matches rows to queries. A row that differs from what is stored supersedes it."""

    def __init__(self, project: Project, source: str, rows: list[RecordRow]) -> None:
        self.new_answers: list[Answer] = []
        self.new_ratings: list[Rating] = []
        self._rates_in_line = any(row.answer and row.rating for row in rows)
        queries = project.queries.filter(source_id__in={row.question_id for row in rows}).order_by()
        if source:
            queries = queries.filter(source_file__name=source)
        self._queries: defaultdict[str, list[Query]] = defaultdict(list)
        prompts = set()
        for query in queries.select_related("revision"):
            self._queries[query.source_id].append(query)
            prompts.add(digest(query.current.question))
        answers = project.answers.filter(settings=RECORDED, prompt_hash__in=prompts)
        self._answers: defaultdict[tuple[str, str], list[Answer]] = defaultdict(list)
        for answer in sorted(answers.order_by(), key=lambda answer: answer.pk):
            self._answers[answer.prompt_hash, answer.model].append(answer)
        recorded = Rating.objects.filter(query__in=queries, basis=Basis.RECORDED).order_by()
        ratings = sorted(recorded, key=lambda rating: rating.pk)
        self._ratings = {(r.query_id, r.key, r.model, r.rater): r for r in ratings}

    def add(self, row: RecordRow) -> bool:
        query = self._match(row.question_id)
        prompt = digest(query.current.question)
        before = len(self.new_answers) + len(self.new_ratings)
        samples = self._answers[prompt, row.model]
        answer = samples[-1] if samples else None
        # Where answers have rows of their own, a rating's empty cell is no empty reply.
        blank = row.rating and not row.answer and (answer or not self._rates_in_line)
        if row.answer is not None and not blank and (answer is None or answer.text != row.answer):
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
            if (
                not old
                or outdated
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
        queries = self._queries[question_id]
        if not queries:
            raise Invalid(f"no query has the id “{question_id}”")
        if len({query.duplicate_of_id or query.pk for query in queries}) > 1:
            raise Invalid(f"{len(queries)} queries have the id “{question_id}”; use --source")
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
