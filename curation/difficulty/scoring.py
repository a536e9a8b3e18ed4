"""A panel and a judge over a sample of queries: the calls needed, and the ratings."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from benchwright.chunks import chunked
from benchwright.database.bulk import among
from benchwright.jobs.lease import Lease
from benchwright.llm.replies import Status
from benchwright.models import LanguageModel, Project
from benchwright.notices import Notice
from curation.difficulty.panel import (
    PanelMember,
    answer_request,
    find_answers,
    find_ratings,
    panel_of,
)
from curation.difficulty.unranked import creative_among
from curation.drafters import drafters_of
from curation.inference.judges.cases import Case, RatingOrObstacle
from curation.inference.judges.checker import SLOW_CHUNK, needs_judge, runs_code
from curation.inference.judges.choosing import find_judge
from curation.inference.judges.local import LocalJudge
from curation.inference.judges.model import ModelJudge
from curation.inference.judges.rating import rate_in_chunks
from curation.inference.requests import ModelRequest, is_usable, obstacle
from curation.inference.runner import Plan
from curation.models import Answer, Query, Rating, Revision, SourceKind
from curation.models.answers import RECORDED
from curation.queries.ordering import in_chunks


@dataclass
class PanelResult:
    """One query's answers and ratings so far, by member of the panel."""

    query: Query
    answers: dict[str, Answer] = field(default_factory=dict)
    ratings: dict[str, Rating] = field(default_factory=dict)
    obstacles: list[str] = field(default_factory=list)
    # The members that wrote its reference, and so are not scored on it.
    drafters: set[str] = field(default_factory=set)

    @property
    def cases(self) -> list[Case]:
        """The answers that have no rating yet."""
        cases = []
        for name, answer in self.answers.items():
            if name not in self.ratings:
                others = [other for other in self.answers.values() if other is not answer]
                cases.append(Case(self.query, answer, others))
        return cases


class Scoring:
    """One run's panel, judge and sample."""

    def __init__(self, project: Project, options: Mapping[str, Any]) -> None:
        self.project = project
        self.panel = panel_of(options["models"])
        # How many members may lack a score.
        self.spare = len(self.panel) - (options["quorum"] or len(self.panel))
        self._rater: str = options["judge"]
        self._retry: bool = options["retry"]
        self.judge = find_judge(project, self._rater)
        queries = project.queries.contenders()
        # Each month's log may have the same name, so it stands for the newest that added rows.
        files = project.sources.filter(kind=SourceKind.QUERIES, added__gt=0, undone_at=None)
        self.source = files.filter(name=options.get("source", "")).order_by("pk").last()
        if options.get("source"):
            queries = queries.filter(source_file=self.source) if self.source else queries.none()
        drawn = queries.sample(options["sample"])
        # Nobody is asked these, as the builtin scorer could only count their wording.
        self.unranked = creative_among(drawn) if isinstance(self.judge, LocalJudge) else []
        self.sample = sorted(set(drawn).difference(self.unranked))
        sampled = Query.objects.filter(pk__in=among(self.sample))
        self.revisions = Revision.objects.filter(pk__in=sampled.values("revision"))

    def narrowed(self, panel: Sequence[PanelMember], ids: Iterable[int]) -> "Scoring":
        """The same, for some of the members and some of the queries."""
        part = copy(self)
        part.panel = list(panel)
        part.sample = sorted(ids)
        return part

    def quorum(self, result: PanelResult) -> int:
        return max(1, len(self.panel) - len(result.drafters) - self.spare)

    def answer_plans(self) -> dict[LanguageModel, Plan]:
        # A rater who is known only from records cannot rate a new answer.
        members = self.panel if self.judge else []
        return {member.model: partial(self._requests, member) for member in members if member.model}

    def judge_plans(self) -> dict[LanguageModel, Plan]:
        judge = self.judge
        if not isinstance(judge, ModelJudge):
            return {}
        return {judge.model: lambda: judge.requests_for(filter(needs_judge, self._cases()))}

    def results(self) -> Iterator[list[PanelResult]]:
        """In chunks, with the usable answers and the recorded ratings filled in."""
        panel = self.panel
        chunks = in_chunks(self.sample)
        if runs_code(self.revisions):
            chunks = (part for chunk in chunks for part in chunked(chunk, SLOW_CHUNK))
        for chunk in chunks:
            answers = find_answers(self.project, panel, chunk)
            ratings = find_ratings(panel, self._rater, chunk)
            drafters = drafters_of(self.project, chunk)
            yield [
                self._result(
                    query, answers[query.pk], ratings.get(query.pk, {}), drafters[query.pk]
                )
                for query in chunk
            ]

    def rated(self, lease: Lease) -> Iterator[tuple[list[PanelResult], list[RatingOrObstacle]]]:
        """`results` with the judge's ratings filled in. The caller saves the new ones."""
        batches = (
            (results, [case for _result, case in self._due(results)]) for results in self.results()
        )
        for results, ratings in rate_in_chunks(lease, self.judge, batches):
            for (result, _case), rating in zip(self._due(results), ratings, strict=True):
                if isinstance(rating, str):
                    result.obstacles.append(rating)
                else:
                    result.ratings[rating.model] = rating
            yield results, ratings

    def _due(self, results: list[PanelResult]) -> list[tuple[PanelResult, Case]]:
        worth_rating = filter(self.has_quorum, results) if self.judge else []
        return [(result, case) for result in worth_rating for case in result.cases]

    def has_quorum(self, result: PanelResult) -> bool:
        """Whether paying the judge can lead to a difficulty."""
        return len({*result.answers, *result.ratings}) >= self.quorum(result)

    def warnings(self) -> Iterator[str]:
        if isinstance(self.judge, LocalJudge):
            yield from self.judge.warnings(self.revisions)
        judge = self.judge.model if isinstance(self.judge, ModelJudge) else None
        for member in self.panel:
            name = member.name
            model = member.model
            if name == self._rater or (model and judge and model.is_same_as(judge)):
                yield Notice(
                    "%(rater)s judges itself as %(name)s, and models favour their own answers.",
                    rater=self._rater,
                    name=name,
                )

    def _requests(self, member: PanelMember) -> Iterator[ModelRequest]:
        for chunk in in_chunks(self.sample):
            answers = find_answers(self.project, [PanelMember(member.name, None)], chunk)
            ratings = find_ratings([member], self._rater, chunk)
            drafters = drafters_of(self.project, chunk)
            for query in chunk:
                if member.name in drafters[query.pk]:
                    continue
                answer = answers[query.pk].get(member.name)
                again = self._retry and answer and answer.status != Status.OK
                if again or not (answer or query.pk in ratings):
                    yield answer_request(query)

    def _cases(self) -> Iterator[Case]:
        for results in self.results():
            yield from (
                case for result in results if self.has_quorum(result) for case in result.cases
            )

    def _result(
        self,
        query: Query,
        answers: dict[str, Answer],
        ratings: dict[str, Rating],
        drafters: set[str],
    ) -> PanelResult:
        result = PanelResult(query)
        for member in self.panel:
            name = member.name
            if name in drafters:
                result.drafters.add(name)
                continue
            answer = answers.get(name)
            usable = answer is not None and is_usable(answer, member.model)
            recorded = answer is not None and answer.settings == RECORDED
            # A rater's 0 for an empty reply is still a failure, not a score.
            recorded_failure = recorded and not usable
            rating = ratings.get(name)
            if rating and _still_applies(rating, answer) and not recorded_failure:
                result.ratings[name] = rating
            elif not self.judge and not recorded_failure:
                result.obstacles.append(
                    Notice("%(rater)s has not rated %(name)s", rater=self._rater, name=name)
                )
                continue
            elif not answer and not member.model:
                result.obstacles.append(Notice("%(name)s has no recorded answer", name=name))
            elif not usable:
                result.obstacles.append(obstacle(name, answer))
            if answer and usable:
                result.answers[name] = answer
        if len(result.drafters) == len(self.panel):
            result.obstacles.append(Notice("the panel's only model drafted the reference"))
        return result


def _still_applies(rating: Rating, answer: Answer | None) -> bool:
    """Not if another answer has since taken the place of the one that was rated."""
    rated = rating.answer
    if rated is None or answer is None:
        return True
    return rated == answer or rated.prompt_hash != answer.prompt_hash
