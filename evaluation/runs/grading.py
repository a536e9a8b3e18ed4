"""Entrants and a judge over a release: the calls that they need, and their scores."""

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
from benchwright.judging import builtin
from benchwright.judging.verdicts import HIGHEST, LOWEST, READER_VERSION
from benchwright.llm.replies import Status, reply_from_text
from benchwright.models import LanguageModel
from benchwright.text import digest
from curation.inference.judges.cases import Case
from curation.inference.judges.checker import SLOW_CHUNK, UNREADABLE, needs_judge, rate_all
from curation.inference.judges.choosing import find_judge
from curation.inference.judges.model import ModelJudge
from curation.inference.prompts import RUBRIC, prompts_of
from curation.inference.requests import ModelRequest, is_usable, obstacle
from curation.inference.runner import Plan
from curation.models import Answer, Basis, Prompt, Rating, Revision
from curation.models.answers import RECORDED
from evaluation.models import Board, Result
from evaluation.runs.evaluated import EvaluatedModel, Slot, answers_of
from evaluation.runs.failures import Failure, failure_of_status
from evaluation.runs.prior_results import ItemScore, PriorResults
from exports.diff.comparing import needs_rescoring
from exports.models import Release, ReleaseItem

_BUILTIN = f"scorer v{builtin.VERSION}"
UNSAMPLED = "it is not in the sample"
_INCOMPLETE = "the item lacks what its kind needs, such as a key or tests"


@dataclass
class AnswerInGrading:
    """Where one entrant stands on one item, or on one sample of it."""

    entrant: EvaluatedModel
    row: ReleaseItem
    answer: Answer | None
    sample: int = 0
    # What was recorded comes as a cell, and a judge's as a rating.
    given: ItemScore | None = None
    rating: Rating | None = None
    obstacle: str = ""
    # The model's own, and the score that it gets for one.
    failure: str = ""
    lowest: float = 0.0

    @property
    def case(self) -> Case | None:
        """What the judge has yet to be shown."""
        done = self.given or self.rating or self.obstacle
        return Case(self.row.as_query, self.answer) if self.answer and not done else None

    @property
    def cell(self) -> ItemScore:
        if self.given:
            return self.given
        answer = self.answer.pk if self.answer else None
        if rating := self.rating:
            score = HIGHEST * rating.score / rating.max_score
            return ItemScore(
                score, answer, (rating.pk,), outcome=rating.outcome, failure=self.failure
            )
        outcome = Outcome.UNREADABLE.value if self.obstacle.startswith(UNREADABLE) else ""
        if self.failure:
            return ItemScore(self.lowest, answer, (), self.obstacle, outcome, self.failure)
        return ItemScore(None, answer, obstacle=self.obstacle, outcome=outcome)


class Grading:
    def __init__(
        self,
        release: Release,
        entrants: Sequence[EvaluatedModel],
        prompts: Mapping[str, Prompt],
        options: Mapping[str, Any],
    ) -> None:
        self.release = release
        self.project = release.project
        self.entrants = entrants
        self.split: str = options["split"]
        self.rater: str = options["judge"]
        self.is_fresh: bool = options.get("fresh", False)
        self._retry: bool = options["retry"]
        self.judge = find_judge(self.project, self.rater, _with_rubric_of(release, prompts))
        items = release.items.filter(split=self.split)
        self.revisions = Revision.objects.filter(pk__in=items.values("revision"))
        self._kinds = set(self.revisions.order_by().values_list("kind", flat=True).distinct())
        self._shots: int = options.get("shots", 0)
        rows = items.values_list("pk", "query")
        self.ids = [pk for pk, _query in rows]
        # A larger sample holds a smaller one, also in another version.
        shuffled = sorted(rows, key=lambda row: digest(row[1]))
        self.sampling_order = [pk for pk, _query in shuffled]
        self.sample = set(self.sampling_order[: options["sample"]])

    @property
    def board(self) -> dict[str, Any]:
        assert self.judge
        checks = (
            f"{name} v{kind.version}" + f" {self._shots}-shot" * kind.takes_examples
            for name, kind in ITEM_KINDS.items()
            if name in self._kinds.difference(JUDGED)
        )
        pins = {"pin": self.judge.identity, "checks": ", ".join(checks)}
        return {"release": self.release, "split": self.split, "judge": self.rater, **pins}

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
        entrants = self.entrants if self.judge else []
        return {each.model: partial(self._questions, each) for each in entrants if each.model}

    def judge_plans(self) -> dict[LanguageModel, Plan]:
        judge = self.judge
        if not isinstance(judge, ModelJudge):
            return {}
        return {judge.model: lambda: map(judge.request_for, self._cases())}

    def chunks(
        self, entrants: Sequence[EvaluatedModel] | None = None
    ) -> Iterator[list[AnswerInGrading]]:
        """With the answers that there are, and the scores that need no judge."""
        slow = any(ITEM_KINDS[name].runs_code for name in self._kinds)
        for ids in chunked(self.ids, SLOW_CHUNK if slow else 200):
            rows = list(ReleaseItem.objects.filter(pk__in=ids).select_related("query", "revision"))
            wordings = PriorResults(self.project, rows)
            for entrant in entrants or self.entrants:
                entries = self._entries(entrant, rows, wordings)
                self._carry_over(entries)
                yield entries

    def rate(self, entries: list[AnswerInGrading]) -> list[Rating]:
        """Fill in the judge's ratings, and return them all. The caller saves the new ones."""
        due = [(entry, case) for entry in entries if (case := entry.case)]
        judgements = rate_all(self.judge, [case for _entry, case in due]) if self.judge else []
        for (entry, _case), judgement in zip(due, judgements, strict=True):
            if isinstance(judgement, Rating):
                entry.rating = judgement
            else:
                entry.obstacle = judgement
            entry.failure = _failure_in_check(entry)
            if entry.obstacle and not entry.failure and entry.row.pk not in self.sample:
                entry.obstacle = UNSAMPLED
        return [entry.rating for entry in entries if entry.rating]

    def dimensions_of(self, row: ReleaseItem) -> list[str]:
        """The ids of those that the judge would have scored an answer on."""
        if not row.item.needs_judge or not isinstance(self.judge, ModelJudge):
            return []
        return [dimension.id for dimension in self.judge.prompt_for(row.as_query, "").dimensions]

    def warnings(self) -> Iterator[str]:
        judge = self.judge.model if isinstance(self.judge, ModelJudge) else None
        for name, model in ((each.name, each.model) for each in self.entrants):
            if name == self.rater or (model and judge and model.is_same_as(judge)):
                yield f"{self.rater} judges itself as {name}, and models favour their own answers."
            if self.is_fresh and not model:
                yield f"{name} was recorded or submitted, and cannot be asked for fresh answers."

    def _questions(self, entrant: EvaluatedModel) -> Iterator[ModelRequest]:
        assert entrant.model
        for entries in self.chunks([entrant]):
            for entry in entries:
                if entry.row.pk in self.sample and self._wants_answer(entry, entrant.model):
                    yield entrant.ask(entry.row, entry.sample)

    def _wants_answer(self, entry: AnswerInGrading, model: LanguageModel) -> bool:
        answer = entry.answer
        if entry.obstacle == _INCOMPLETE:
            return False
        if entry.given or answer is None:
            return not entry.given
        if answer.settings == RECORDED:
            # Among samples, one that is asked for would not be read.
            alone = not ITEM_KINDS[entry.row.item.kind].runs_code
            return self._retry and alone and answer.status != Status.OK
        wanted = entry.entrant.ask(entry.row, entry.sample).key(model)
        if wanted == (answer.prompt_hash, answer.settings, answer.sample):
            # It is to this very prompt, whose tries say whether another call is due.
            return True
        could_finish = answer.status == Status.CUT_OFF and answer.max_tokens < model.max_tokens
        return could_finish or not is_usable(answer, model)

    def _cases(self) -> Iterator[Case]:
        for entries in self.chunks():
            cases = (case for e in entries if e.row.pk in self.sample and (case := e.case))
            yield from filter(needs_judge, cases)

    def _entries(
        self, entrant: EvaluatedModel, rows: list[ReleaseItem], wordings: PriorResults
    ) -> list[AnswerInGrading]:
        name = entrant.name
        recorded = wordings.recorded([name])
        given = wordings.given(self.rater, recorded, [name])
        answers = answers_of(self.project, entrant, rows, wordings, recorded)
        entries = [
            AnswerInGrading(entrant, row, answers.get((row.pk, sample)), sample)
            for row in rows
            for sample in _samples(entrant, row, answers)
        ]
        for entry in entries:
            answer = entry.answer
            cell = given.get((name, entry.row.pk))
            checked = self.judge and not entry.row.item.needs_judge
            if checked and not is_checkable(entry.row.item):
                entry.obstacle = _INCOMPLETE
            elif cell and not checked and _rates_this_answer(cell, entry):
                entry.given = cell
            elif answer and not is_usable(answer, entrant.model):
                entry.obstacle = obstacle(name, answer)
                entry.failure = failure_of_status(answer.status)
                entry.lowest = self._lowest_score(entry.row)
            elif not self.judge:
                entry.obstacle = f"{self.rater} has not rated {name}"
            elif not answer:
                asked = obstacle(name, None) if entry.row.pk in self.sample else UNSAMPLED
                entry.obstacle = asked if entrant.model else f"there is no answer from {name}"
        return entries

    def _lowest_score(self, row: ReleaseItem) -> float:
        """A language model judges from 1. The builtin scorer and a machine's check start at 0."""
        if row.item.needs_judge and isinstance(self.judge, ModelJudge):
            return float(LOWEST)
        return 0.0

    def _carry_over(self, entries: list[AnswerInGrading]) -> None:
        """An answer keeps its rating from any version in which the item meant the same."""
        judged = (entry for entry in entries if entry.row.item.needs_judge)
        due = {(e.row.query_id, e.answer.pk): e for e in judged if e.answer and e.case}
        if not due or not self.judge:
            return
        for entry, rating in self._earlier_ratings(due, [self.judge.identity]):
            entry.rating = rating
        if not isinstance(self.judge, ModelJudge):
            return
        # An earlier reader may have misread the verdict, so the judge's reply is read again.
        for entry, rating in self._earlier_ratings(due, self.judge.earlier_identities):
            assert entry.case
            judgement = self.judge.read_again(entry.case, rating)
            if isinstance(judgement, Rating):
                entry.rating = judgement
            elif not self._retry:
                entry.obstacle = judgement

    def _earlier_ratings(
        self, due: Mapping[tuple[int, int], AnswerInGrading], pins: Sequence[str]
    ) -> Iterator[tuple[AnswerInGrading, Rating]]:
        """For the entries that still lack one. `due` has them by query and answer."""
        answers = [answer for (_query, answer), entry in due.items() if entry.case]
        if not answers:
            return
        results = Result.objects.filter(
            answer__in=among(answers),
            run__board__judge=self.rater,
            run__board__pin__in=pins,
            rating__isnull=False,
        ).exclude(rating__basis=Basis.RECORDED)
        for result in results.select_related("item", "rating"):
            entry = due.get((result.item.query_id, result.answer_id or 0))
            if entry and entry.case and not needs_rescoring(result.item.item, entry.row.item):
                assert result.rating
                yield entry, result.rating


def is_current(board: Board) -> bool:
    """Whether a run today would be marked by the rules and prompts of this table."""
    for check in filter(None, board.checks.split(", ")):
        kind, version, *_shots = check.split()
        if version != f"v{ITEM_KINDS[kind].version}":
            return False
    # With no open item, the judge has marked nothing.
    if not board.prompt:
        return True
    project = board.release.project
    judge = find_judge(project, board.judge, _with_rubric_of(board.release, prompts_of(project)))
    return judge is None or judge.identity == board.pin


def _rates_this_answer(given: ItemScore, entry: AnswerInGrading) -> bool:
    """A rating that was recorded with no answer says nothing of one that is asked for afresh."""
    answer = entry.answer
    if given.answer is None:
        return not entry.entrant.generation and not (answer and answer.generation)
    return answer is not None and given.answer == answer.pk


def _failure_in_check(entry: AnswerInGrading) -> str:
    """The model's own failure, if the machine's check found no answer in its reply."""
    item = entry.row.item
    if item.needs_judge or entry.answer is None:
        return ""
    kind = ITEM_KINDS[item.kind]
    is_cut_off = entry.answer.status == Status.CUT_OFF
    if entry.rating:
        # A reply with no code is marked wrong, where the other kinds call it unreadable.
        text = reply_from_text(entry.answer.text, cut_at=None).text
        is_wrong_code = kind.runs_code and entry.rating.outcome == Outcome.WRONG
        lacks_answer = is_wrong_code and not kind.final(item, text)
    else:
        lacks_answer = entry.obstacle.startswith(UNREADABLE)
    if not lacks_answer:
        return ""
    return Failure.CUT_OFF.value if is_cut_off else Failure.NO_ANSWER.value


def _samples(
    entrant: EvaluatedModel, row: ReleaseItem, answers: Mapping[Slot, Answer]
) -> Iterable[int]:
    first = answers.get((row.pk, 0))
    if first and first.settings == RECORDED:
        return takewhile(lambda sample: (row.pk, sample) in answers, count())
    return entrant.slots(row) if entrant.model else [0]


def _with_rubric_of(release: Release, prompts: Mapping[str, Prompt]) -> dict[str, Prompt]:
    text = json.loads(release.header)["rubric"]
    stored = release.project.prompts.filter(name=RUBRIC, text=text).first()
    return {**prompts, RUBRIC: stored or Prompt(name=RUBRIC, text=text)}
