"""Grading models on a release: which calls are needed, and each answer's score."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count, takewhile
from typing import Any

from benchwright.chunks import chunked
from benchwright.database.bulk import among
from benchwright.items.kinds import ITEM_KINDS, JUDGED, is_checkable
from benchwright.items.kinds.base import Outcome
from benchwright.jobs.lease import Lease
from benchwright.judging import builtin
from benchwright.judging.verdicts import HIGHEST, LOWEST, READER_VERSION
from benchwright.llm.replies import Status, reply_from_text
from benchwright.models import LanguageModel
from benchwright.notices import Notice
from benchwright.text import digest
from curation.inference.judges.cases import Case, RatingOrObstacle
from curation.inference.judges.checker import SLOW_CHUNK, UNREADABLE, needs_judge
from curation.inference.judges.choosing import find_judge
from curation.inference.judges.local import LocalJudge
from curation.inference.judges.model import ModelJudge
from curation.inference.judges.rating import rate_in_chunks
from curation.inference.prompts import RUBRIC, prompts_of
from curation.inference.requests import ModelRequest, is_usable, obstacle
from curation.inference.runner import Plan
from curation.models import Answer, Basis, Prompt, Rating, Revision
from curation.models.answers import RECORDED
from evaluation.models import Board, Result
from evaluation.runs.evaluated import EvaluatedModel, ItemSample, answers_of
from evaluation.runs.failures import Failure, failure_of_status
from evaluation.runs.prior_results import ItemScore, ModelItem, PriorResults
from exports.diff.comparing import needs_rescoring
from exports.models import Release, ReleaseItem

_BUILTIN = f"scorer v{builtin.VERSION}"
# In a board's `checks`, before the versions of the prompts that decide criteria.
_CRITERIA = "criteria"
UNSAMPLED = Notice("it is not in the sample")
_INCOMPLETE = Notice("the item lacks what its kind needs, such as a key or tests")


@dataclass
class AnswerInGrading:
    """One model's answer to one item, or one sample of it, and how far it has been scored."""

    evaluated: EvaluatedModel
    row: ReleaseItem
    answer: Answer | None
    sample: int = 0
    # At most one of these is set: a recorded or a person's score, or a rating by the judge.
    external: ItemScore | None = None
    rating: Rating | None = None
    # Why it has neither.
    obstacle: str = ""
    # A `Failure` of the model's own, and the score that it then gets.
    failure: str = ""
    lowest: float = 0.0

    @property
    def case(self) -> Case | None:
        """What to show the judge. None if there is no answer, or nothing left to do."""
        done = self.external or self.rating or self.obstacle
        return Case(self.row.as_query, self.answer) if self.answer and not done else None

    @property
    def item_score(self) -> ItemScore:
        if self.external:
            return self.external
        answer = self.answer.pk if self.answer else None
        if rating := self.rating:
            score = HIGHEST * rating.score / rating.max_score
            return ItemScore(
                score, answer, (rating.pk,), outcome=rating.outcome, failure=self.failure
            )
        outcome = Outcome.UNREADABLE.value if self.obstacle.startswith(UNREADABLE) else ""
        if self.failure:
            return ItemScore(
                self.lowest, answer, obstacle=self.obstacle, outcome=outcome, failure=self.failure
            )
        return ItemScore(None, answer, obstacle=self.obstacle, outcome=outcome)


class Grading:
    """One run of `evaluate`. Its estimate, its calls and its scoring all read `chunks`."""

    def __init__(
        self,
        release: Release,
        evaluated_models: Sequence[EvaluatedModel],
        prompts: Mapping[str, Prompt],
        options: Mapping[str, Any],
    ) -> None:
        self.release = release
        self.project = release.project
        self.evaluated_models = evaluated_models
        self.split: str = options["split"]
        self.rater: str = options["judge"]
        self.is_fresh: bool = options.get("fresh", False)
        self._retry: bool = options["retry"]
        self.judge = find_judge(self.project, self.rater, _with_rubric_of(release, prompts))
        items = release.items.filter(split=self.split)
        self.revisions = Revision.objects.filter(pk__in=items.values("revision"))
        self._kinds = set(self.revisions.order_by().values_list("kind", flat=True).distinct())
        self._shots: int = options.get("shots", 0)
        query_of = dict(items.values_list("pk", "query"))
        self.ids = list(query_of)
        # Shuffled by query, so a larger sample contains a smaller one, also in another version.
        self.sampling_order = sorted(query_of, key=lambda item: digest(query_of[item]))
        self.sample = set(self.sampling_order[: options["sample"]])

    @property
    def board(self) -> dict[str, Any]:
        """The fields that identify the `Board` of this run."""
        assert self.judge
        checks = []
        for name, kind in ITEM_KINDS.items():
            if name in self._kinds and name not in JUDGED:
                shots = f" {self._shots}-shot" if kind.takes_examples else ""
                checks.append(f"{name} v{kind.version}{shots}")
        if isinstance(self.judge, ModelJudge) and self.revisions.exclude(criteria=[]).exists():
            checks.append(f"{_CRITERIA} {self.judge.criteria.version}")
        return {
            "release": self.release,
            "split": self.split,
            "judge": self.rater,
            "pin": self.judge.identity,
            "checks": ", ".join(checks),
        }

    @property
    def prompt_versions(self) -> str:
        judge = self.judge
        if self._kinds.isdisjoint(JUDGED):
            return ""
        if isinstance(judge, ModelJudge):
            return f"{judge.versions('zh', 'en')}, reader v{READER_VERSION}"
        return _BUILTIN

    def answer_plans(self) -> dict[LanguageModel, Plan]:
        # A rater who is known only from records cannot rate a new answer.
        evaluated_models = self.evaluated_models if self.judge else []
        return {
            each.model: partial(self._answer_requests, each)
            for each in evaluated_models
            if each.model and not each.run
        }

    def judge_plans(self) -> dict[LanguageModel, Plan]:
        judge = self.judge
        if not isinstance(judge, ModelJudge):
            return {}
        return {judge.model: lambda: judge.requests_for(self._cases())}

    def chunks(
        self, evaluated_models: Sequence[EvaluatedModel] | None = None
    ) -> Iterator[list[AnswerInGrading]]:
        """One model's batch at a time, with its stored answers and the scores already known."""
        slow = any(ITEM_KINDS[name].runs_code for name in self._kinds)
        for ids in chunked(self.ids, SLOW_CHUNK if slow else 200):
            rows = list(ReleaseItem.objects.filter(pk__in=ids).select_related("query", "revision"))
            prior = PriorResults(self.project, rows)
            for evaluated in evaluated_models or self.evaluated_models:
                batch = self._batch(evaluated, rows, prior)
                self._reuse_ratings(batch)
                yield batch

    def rated(self, lease: Lease) -> Iterator[list[AnswerInGrading]]:
        """`chunks`, with the judge's ratings filled in. The caller saves the new ones."""
        batches = ((batch, [each.case for each in batch if each.case]) for batch in self.chunks())
        for batch, results in rate_in_chunks(lease, self.judge, batches):
            self._fill_in(batch, results)
            yield batch

    def _fill_in(self, batch: list[AnswerInGrading], results: list[RatingOrObstacle]) -> None:
        due = [graded for graded in batch if graded.case]
        for graded, rating_or_obstacle in zip(due, results, strict=True):
            if isinstance(rating_or_obstacle, Rating):
                graded.rating = rating_or_obstacle
            else:
                graded.obstacle = rating_or_obstacle
            graded.failure = _failure_in_check(graded)
            if graded.obstacle and not graded.failure and graded.row.pk not in self.sample:
                graded.obstacle = UNSAMPLED

    def dimensions_of(self, row: ReleaseItem) -> list[str]:
        """The ids of those that the judge would have scored an answer on."""
        if not self._is_graded_whole(row):
            return []
        assert isinstance(self.judge, ModelJudge)
        return [dimension.id for dimension in self.judge.prompt_for(row.as_query, "").dimensions]

    def _is_graded_whole(self, row: ReleaseItem) -> bool:
        """Whether a language model gives it one grade from 1 to 10."""
        return isinstance(self.judge, ModelJudge) and row.item.needs_judge and not row.item.criteria

    def warnings(self) -> Iterator[str]:
        if isinstance(self.judge, LocalJudge):
            yield from self.judge.warnings(self.revisions)
        judge = self.judge.model if isinstance(self.judge, ModelJudge) else None
        for name, model in ((each.name, each.model) for each in self.evaluated_models):
            if name == self.rater or (model and judge and model.is_same_as(judge)):
                yield Notice(
                    "%(rater)s judges itself as %(name)s, and models favour their own answers.",
                    rater=self.rater,
                    name=name,
                )
            if self.is_fresh and not model:
                yield Notice(
                    "%(name)s was recorded or submitted, and cannot be asked for fresh answers.",
                    name=name,
                )

    def _answer_requests(self, evaluated: EvaluatedModel) -> Iterator[ModelRequest]:
        assert evaluated.model
        for batch in self.chunks([evaluated]):
            for graded in batch:
                if graded.row.pk in self.sample and self._wants_answer(graded, evaluated.model):
                    yield evaluated.request_for(graded.row, graded.sample)

    def _wants_answer(self, graded: AnswerInGrading, model: LanguageModel) -> bool:
        answer = graded.answer
        if graded.obstacle == _INCOMPLETE:
            return False
        if graded.external:
            return False
        if answer is None:
            return True
        if answer.settings == RECORDED:
            # Recorded samples of code are used alone, so a new answer would be ignored.
            is_single = not ITEM_KINDS[graded.row.item.kind].runs_code
            return self._retry and is_single and answer.status != Status.OK
        wanted = graded.evaluated.request_for(graded.row, graded.sample).key(model)
        if wanted == (answer.prompt_hash, answer.settings, answer.sample):
            # It answers this very request, so the runner decides whether to call again.
            return True
        could_finish = answer.status == Status.CUT_OFF and answer.max_tokens < model.max_tokens
        return could_finish or not is_usable(answer, model)

    def _cases(self) -> Iterator[Case]:
        for batch in self.chunks():
            for graded in batch:
                case = graded.case
                if case and graded.row.pk in self.sample and needs_judge(case):
                    yield case

    def _batch(
        self, evaluated: EvaluatedModel, rows: list[ReleaseItem], prior: PriorResults
    ) -> list[AnswerInGrading]:
        name = evaluated.name
        recorded = prior.recorded_answers([name])
        external = prior.external_scores(self.rater, recorded, [name])
        answers = answers_of(self.project, evaluated, rows, prior, recorded)
        batch = [
            AnswerInGrading(evaluated, row, answers.get(ItemSample(row.pk, sample)), sample)
            for row in rows
            for sample in _samples(evaluated, row, answers)
        ]
        for graded in batch:
            answer = graded.answer
            item_score = external.get(ModelItem(name, graded.row.pk))
            checked = self.judge and not graded.row.item.needs_judge
            if checked and not is_checkable(graded.row.item):
                graded.obstacle = _INCOMPLETE
            elif item_score and not checked and _rates_this_answer(item_score, graded):
                graded.external = item_score
            elif answer and not is_usable(answer, evaluated.model):
                graded.obstacle = obstacle(name, answer)
                graded.failure = failure_of_status(answer.status)
                graded.lowest = self._lowest_score(graded.row)
            elif not self.judge:
                graded.obstacle = Notice(
                    "%(rater)s has not rated %(name)s", rater=self.rater, name=name
                )
            elif not answer and (evaluated.run or not evaluated.model):
                graded.obstacle = Notice("there is no answer from %(name)s", name=name)
            elif not answer:
                is_sampled = graded.row.pk in self.sample
                graded.obstacle = obstacle(name, None) if is_sampled else UNSAMPLED
        return batch

    def _lowest_score(self, row: ReleaseItem) -> float:
        """A language model grades from 1. Otherwise, an answer that earns nothing has 0."""
        return float(LOWEST) if self._is_graded_whole(row) else 0.0

    def _reuse_ratings(self, batch: list[AnswerInGrading]) -> None:
        """An answer keeps its rating from any version in which the item meant the same."""
        # The verdicts on criteria are found by their own prompts.
        judged = (
            each for each in batch if each.row.item.needs_judge and not each.row.item.criteria
        )
        due = {
            (each.row.query_id, each.answer.pk): each
            for each in judged
            if each.answer and each.case
        }
        if not due or not self.judge:
            return
        for graded, rating in self._earlier_ratings(due, [self.judge.identity]):
            graded.rating = rating
        if not isinstance(self.judge, ModelJudge):
            return
        # An earlier reader may have misread the verdict, so the judge's reply is read again.
        for graded, rating in self._earlier_ratings(due, self.judge.earlier_identities):
            assert graded.case
            rating_or_obstacle = self.judge.read_again(graded.case, rating)
            if isinstance(rating_or_obstacle, Rating):
                graded.rating = rating_or_obstacle
            elif not self._retry:
                graded.obstacle = rating_or_obstacle

    def _earlier_ratings(
        self, due: Mapping[tuple[int, int], AnswerInGrading], pins: Sequence[str]
    ) -> Iterator[tuple[AnswerInGrading, Rating]]:
        """For the answers that still lack a rating. `due` has them by query and answer."""
        answers = [answer for (_query, answer), graded in due.items() if graded.case]
        if not answers:
            return
        results = Result.objects.filter(
            answer__in=among(answers),
            run__board__judge=self.rater,
            run__board__pin__in=pins,
            rating__isnull=False,
        ).exclude(rating__basis=Basis.RECORDED)
        for result in results.select_related("item", "rating"):
            graded = due.get((result.item.query_id, result.answer_id or 0))
            if graded and graded.case and not needs_rescoring(result.item.item, graded.row.item):
                assert result.rating
                yield graded, result.rating


def is_current(board: Board) -> bool:
    """Whether a run today would be scored by the rules and prompts of this table."""
    project = board.release.project
    judge = find_judge(project, board.judge, _with_rubric_of(board.release, prompts_of(project)))
    versions = {name: f"v{kind.version}" for name, kind in ITEM_KINDS.items()}
    if isinstance(judge, ModelJudge):
        versions[_CRITERIA] = judge.criteria.version
    for check in filter(None, board.checks.split(", ")):
        name, version, *_shots = check.split()
        if version != versions.get(name, version):
            return False
    # With no open item, the judge has scored nothing.
    return not board.prompt or judge is None or judge.identity == board.pin


def _rates_this_answer(external: ItemScore, graded: AnswerInGrading) -> bool:
    """A rating that was recorded with no answer says nothing of one that is asked for afresh."""
    answer = graded.answer
    if external.answer is None:
        return not graded.evaluated.generation and not (answer and answer.generation)
    return answer is not None and external.answer == answer.pk


def _failure_in_check(graded: AnswerInGrading) -> str:
    """The model's own failure, if the machine's check found no answer in its reply."""
    item = graded.row.item
    if item.needs_judge or graded.answer is None:
        return ""
    kind = ITEM_KINDS[item.kind]
    is_cut_off = graded.answer.status == Status.CUT_OFF
    if graded.rating:
        # A reply with no code counts as wrong, where the other kinds call it unreadable.
        text = reply_from_text(graded.answer.text, cut_at=None).text
        is_wrong_code = kind.runs_code and graded.rating.outcome == Outcome.WRONG
        lacks_answer = is_wrong_code and not kind.final(item, text)
    else:
        lacks_answer = graded.obstacle.startswith(UNREADABLE)
    if not lacks_answer:
        return ""
    return Failure.CUT_OFF.value if is_cut_off else Failure.NO_ANSWER.value


def _samples(
    evaluated: EvaluatedModel, row: ReleaseItem, answers: Mapping[ItemSample, Answer]
) -> Iterable[int]:
    first = answers.get(ItemSample(row.pk))
    if first and (evaluated.run or first.settings == RECORDED):
        return takewhile(lambda sample: ItemSample(row.pk, sample) in answers, count())
    return evaluated.sample_numbers(row) if evaluated.model else [0]


def _with_rubric_of(release: Release, prompts: Mapping[str, Prompt]) -> dict[str, Prompt]:
    text = json.loads(release.header)["rubric"]
    stored = release.project.prompts.filter(name=RUBRIC, text=text).first()
    return {**prompts, RUBRIC: stored or Prompt(name=RUBRIC, text=text)}
