"""The record job: match a file's rows to queries, and store the new answers and ratings."""

from collections import defaultdict
from dataclasses import asdict
from functools import partial
from typing import IO, Any, NamedTuple

from django.db.models import F
from django.utils.translation import gettext_lazy as _

from benchwright.errors import Refused
from benchwright.items.kinds import ITEM_KINDS
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind
from benchwright.llm.replies import Status
from benchwright.notices import Notice, labelled
from curation.models import Answer, Basis, Query, Rating, RecordedVerdict, Source, SourceKind
from curation.models.answers import RECORDED
from curation.models.histories import prefetch_histories
from curation.privacy.rules import reply_cleaner_of
from curation.readers import BadRow, Invalid, Parsed, Reading
from curation.record.ids import RELEASES, queries_named
from curation.record.parsing import JUDGE_FAILED, RecordedRating, RecordRow, read_records
from curation.record.replies import without_decimal_zero
from curation.record.survey import FileSurvey
from curation.record.verdicts import Checklists
from curation.sources.importing import Importer, Saved, import_files
from curation.sources.uploads import release_uploads

# A key of the checkpoint.
_INCOMPLETE = "incomplete"


def work(lease: Lease) -> dict[str, Any]:
    counts = lease.job.checkpoint
    counts.update({"answers": 0, "ratings": 0, **counts})
    options = lease.options
    # The release that the ids of the current file are from.
    release = options["release"]

    def read(file: IO[bytes], name: str) -> Reading[RecordRow]:
        nonlocal release
        rows = partial(
            read_records,
            file,
            name,
            encoding=options["encoding"],
            model=options["model"],
            rater=options.get("rater", ""),
        )
        survey = FileSurvey(rows())
        if not (options["release"] or options["source"]):
            release = survey.intended_release(
                lease.project, lambda text: lease.warn(labelled(name, text))
            )
        return rows(finish=survey.with_superseded)

    def save(source: Source, rows: list[Parsed[RecordRow]]) -> Saved:
        counts.setdefault(RELEASES, {})[str(source.pk)] = release
        chunk = _Chunk(lease, [row.value for row in rows], release)
        added = 0
        rejected = []
        for row in rows:
            try:
                added += chunk.add(row.value)
            except Invalid as reason:
                text = f"{row.value.question_id}, {row.value.model}"
                rejected.append(BadRow(row.line, str(reason), text))
        if any(row.value.superseded and row.value.rater for row in rows):
            lease.warn(
                Notice(
                    "%(name)s scores some answers more than once; the last score counts.",
                    name=source.name,
                )
            )
        counts["answers"] += len(Answer.objects.bulk_create(chunk.new_answers))
        RecordedVerdict.objects.bulk_create(chunk.checklists.new)
        counts[_INCOMPLETE] = sorted(chunk.checklists.still_incomplete(counts.get(_INCOMPLETE, [])))
        counts["ratings"] += len(Rating.objects.bulk_create(chunk.new_ratings))
        return Saved(added, rejected)

    def totals() -> dict[str, int]:
        if counts.get(_INCOMPLETE):
            lease.warn(
                Notice(
                    "Answers that a rater has judged on only some criteria, and that have no "
                    "rating until the rest are recorded: %(count)s.",
                    count=len(counts[_INCOMPLETE]),
                )
            )
        return {"answers": counts["answers"], "ratings": counts["ratings"]}

    try:
        return {**import_files(lease, Importer(SourceKind.RECORDS, read, save)), **totals()}
    except Refused as refusal:
        refusal.result.update(totals())
        raise


class _RatingSlot(NamedTuple):
    """Of the ratings that share these, the newest counts."""

    query_id: int
    question_key: str
    model: str
    rater: str


class _Chunk:
    """Matches rows to queries. A row that differs from what is stored supersedes it."""

    def __init__(self, lease: Lease, rows: list[RecordRow], release: str) -> None:
        self._clean = reply_cleaner_of(lease.project)
        self.new_answers: list[Answer] = []
        self.new_ratings: list[Rating] = []
        self._ratings_have_answers = any(row.reply and row.reply.text and row.rater for row in rows)
        project = lease.project
        ids = {name for row in rows for name in _spellings(row)}
        self._queries = queries_named(project, ids, lease.options["source"], release)
        queries = [query for own in self._queries.values() for query in own]
        self.checklists = Checklists(queries if any(row.criterion for row in rows) else [])
        prefetch_histories(query.current for query in queries)
        question_keys = {query.current.question_key for query in queries}
        answers = project.answers.filter(settings=RECORDED, prompt_hash__in=question_keys)
        self._answers: defaultdict[tuple[str, str], list[Answer]] = defaultdict(list)
        for answer in sorted(answers.order_by(), key=lambda answer: answer.pk):
            self._answers[answer.prompt_hash, answer.model].append(answer)
        recorded = Rating.objects.filter(query__in=queries, basis=Basis.RECORDED).order_by()
        ratings = sorted(
            recorded.annotate(reference=F("revision__reference")), key=lambda rating: rating.pk
        )
        self._references = {rating.pk: rating.reference for rating in ratings}
        self._ratings: dict[_RatingSlot, Rating] = {
            _RatingSlot(rating.query_id, rating.key, rating.model, rating.rater): rating
            for rating in ratings
        }

    def add(self, row: RecordRow) -> bool:
        """Whether it had anything new. Raises `Invalid`."""
        query = self._match(row)
        before = self._count_new()
        if row.superseded and not ITEM_KINDS[query.current.kind].runs_code:
            return False
        answer = self._add_answer(row, query)
        rating = self.checklists.add(row, query, answer) if row.criterion else row.rating
        if rating and not row.superseded:
            self._add_rating(row.model, rating, query, answer)
        if row.judge_failed and not row.superseded:
            if row.reply:
                raise Invalid(Notice("%(cause)s, so only the answer was kept", cause=JUDGE_FAILED))
            raise Invalid(JUDGE_FAILED)
        return self._count_new() > before

    def _count_new(self) -> int:
        return len(self.new_answers) + len(self.new_ratings) + len(self.checklists.new)

    def _add_answer(self, row: RecordRow, query: Query) -> Answer | None:
        """Returns the answer that the row is about, whether or not it is new."""
        text = None
        if row.reply:
            text = row.reply.given(query.current.payload.get("options", []))
        if text:
            text = self._clean(query.current.content, text)
        question_key = query.current.question_key
        samples = self._answers[question_key, row.model]
        # Two queries may have one question, and each its own answer.
        own = [sample for sample in samples if sample.query_id == query.pk]
        # A row with no text of its own may be about another such query's answer.
        candidates = own if own or text else samples
        answer = candidates[-1] if candidates else None
        # Where answers have rows of their own, a rating's empty cell is no empty reply.
        blank = row.rater and not text and (answer or not self._ratings_have_answers)
        new = answer is None or answer.text != text
        if ITEM_KINDS[query.current.kind].runs_code:
            # For code, each row is one more sample, and replaces none.
            new = sum(sample.text == text for sample in samples) < row.occurrence
        if text is None or blank or not new:
            return answer
        answer = Answer(
            project_id=query.project_id,
            query=query,
            prompt_hash=question_key,
            model=row.model,
            settings=RECORDED,
            sample=len(samples),
            status=Status.OK if text.strip() else Status.EMPTY,
            text=text,
        )
        samples.append(answer)
        self.new_answers.append(answer)
        return answer

    def _add_rating(
        self, model: str, score: RecordedRating, query: Query, answer: Answer | None
    ) -> None:
        question_key = query.current.question_key
        key = _RatingSlot(query.pk, question_key, model, score.rater)
        old = self._ratings.get(key)
        outdated = old and answer and old.answer_id not in (None, answer.pk)
        if (
            not old
            or outdated
            or self._references.get(old.pk, "") not in ("", query.current.reference)
            or (old.score, old.max_score) != (score.score, score.max_score)
            or old.verdicts != score.verdicts
            or (score.verdicts and old.revision_id != query.revision_id)
        ):
            self._ratings[key] = Rating(
                query=query,
                revision=query.current,
                answer=answer,
                model=model,
                key=question_key,
                basis=Basis.RECORDED,
                **asdict(score),
            )
            self.new_ratings.append(self._ratings[key])

    def _match(self, row: RecordRow) -> Query:
        known = (name for name in _spellings(row) if name in self._queries)
        question_id = next(known, row.question_id)
        queries = self._queries.get(question_id)
        if not queries:
            raise Invalid(Notice("no query has the id “%(id)s”", id=question_id))
        if len({query.duplicate_of_id or query.pk for query in queries}) > 1:
            raise Invalid(
                Notice(
                    "%(count)s queries have the id “%(id)s”; use --source or --release",
                    count=len(queries),
                    id=question_id,
                )
            )
        # The record stays with its own query, and `difficulty` follows the merge when it reads.
        # That way, undoing a merge leaves each question with its own answers.
        return min(queries, key=lambda query: query.duplicate_of_id is not None)


def _spellings(row: RecordRow) -> list[str]:
    """The ids that it may mean, likeliest first."""
    names = [row.long_id, row.question_id, without_decimal_zero(row.question_id)]
    return [name for name in names if name]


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
