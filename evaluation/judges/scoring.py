"""A judge scores the answers that another rater has, so that the two can be compared."""

from collections.abc import Iterator, Mapping
from typing import Any

from django.utils.translation import gettext_lazy as _

from benchwright.database.locks import lock_curating
from benchwright.errors import Refused
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind, Queue
from benchwright.models import Project
from benchwright.notices import Notice
from curation.inference import runner
from curation.inference.judges.cases import Case, save_new_ratings
from curation.inference.judges.choosing import find_judge
from curation.inference.judges.model import ModelJudge
from curation.inference.judges.rating import rate_in_chunks
from curation.inference.prompts import pin_prompts
from curation.inference.requests import ModelRequest, calls_due, summarise_obstacles
from curation.inference.spending import Estimate, bill, estimate
from curation.models import Purpose
from evaluation.judges.cases import RatedCases
from evaluation.runs.job import PHASES, SUMMARY


class JudgeTrial:
    def __init__(self, project: Project, options: Mapping[str, Any]) -> None:
        judge = find_judge(project, options["judge"])
        if judge is None:
            raise Refused(Notice("The judge %(judge)s has been removed.", judge=options["judge"]))
        self.project = project
        self.judge = judge
        self._options = options
        self.rated = RatedCases(project, options["against"], options["sample"])
        if not self.rated:
            raise Refused(
                Notice(
                    "No answer that %(rater)s rated has a text; record them.",
                    rater=options["against"],
                )
            )

    def chunks(self) -> Iterator[list[Case]]:
        without = self._options["without_reference"]
        for chunk in self.rated.chunks():
            yield [case.without_reference() if without else case for case, _rating in chunk]

    def requests(self) -> Iterator[ModelRequest]:
        assert isinstance(self.judge, ModelJudge)
        for cases in self.chunks():
            yield from self.judge.requests_for(cases)

    def estimate(self) -> Estimate:
        spends = []
        judge = self.judge
        if isinstance(judge, ModelJudge):
            due = calls_due(
                self.project, judge.model, self.requests(), retry=self._options["retry"]
            )
            sizes = (call.estimated_tokens for call in due)
            spends.append(estimate(self.project, judge.model, Purpose.JUDGE, sizes))
        return {"queries": len(self.rated.queries), **bill(spends), "warnings": []}


def work(lease: Lease) -> dict[str, Any]:
    with lease.commit():
        pin_prompts(lease.project)
    with runner.billed(lease, scored=0, unscored=0) as result:
        trial = JudgeTrial(lease.project, lease.options)
        obstacles = []
        if isinstance(trial.judge, ModelJudge):
            runner.RequestRunner(lease).run({trial.judge.model: trial.requests})
        lease.begin("scoring", total=len(trial.rated))
        batches = ((len(cases), cases) for cases in trial.chunks())
        for count, ratings_or_obstacles in rate_in_chunks(lease, trial.judge, batches):
            with lease.commit(advance=count, lock=lock_curating):
                save_new_ratings(ratings_or_obstacles)
            obstacles += [each for each in ratings_or_obstacles if isinstance(each, str)]
        result.update(scored=len(trial.rated) - len(obstacles), unscored=len(obstacles))
        if not result["scored"]:
            raise Refused(
                Notice(
                    "No answer could be scored: %(causes)s.", causes=summarise_obstacles(obstacles)
                )
            )
        if obstacles:
            lease.warn(
                Notice(
                    "Unscored, and so in no mean: %(causes)s.",
                    causes=summarise_obstacles(obstacles),
                )
            )
    return result


KIND = JobKind(
    "judge",
    _("Judge"),
    work,
    summary=SUMMARY,
    phases=PHASES,
    queue=Queue.MODELS,
)
