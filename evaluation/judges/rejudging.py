"""The `rejudge` stage: a judge scores the stored answers of every version. No model answers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

from django.utils.translation import gettext_lazy as _

from benchwright.errors import Refused
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind, Queue
from benchwright.models import LanguageModel, Project
from benchwright.notices import Notice, labelled
from benchwright.stages.base import Page
from benchwright.stages.options import Name
from curation.inference import runner
from curation.inference.judges.choosing import require_judge, working_judges
from curation.inference.prompts import prompts_of
from curation.inference.spending import Estimate, Spend, bill
from curation.inference.stage import InferenceOptions, InferenceStage, require_budget
from evaluation.leaderboard.tables import Table, table_keys_of
from evaluation.runs.estimating import estimate_evaluation
from evaluation.runs.evaluated import EvaluatedModel
from evaluation.runs.grading import Grading
from evaluation.runs.job import PHASES, SUMMARY, NothingScored, grade
from exports.formats.item import SPLITS
from exports.models import Release


class _Part(NamedTuple):
    """The models that belong on one table, and the options of `evaluate` that make it."""

    release: Release
    models: list[EvaluatedModel]
    options: dict[str, Any]


def _parts(project: Project, options: Mapping[str, Any]) -> Iterator[_Part]:
    for release in project.releases.filter(withdrawn_at=None).reverse():
        for split in SPLITS:
            for shots, models in _stored_models(release, split).items():
                where = {"version": release.version, "split": split, "shots": shots}
                yield _Part(release, models, {**options, **where})


def _stored_models(release: Release, split: str) -> dict[int, list[EvaluatedModel]]:
    """By the examples that they were shown: each model that is on a table, with its newest run."""
    added = LanguageModel.objects.in_bulk(field_name="name")
    found: dict[tuple[int, str], EvaluatedModel] = {}
    for key in table_keys_of(release, (split,)):
        if key.board is None:
            rated = Table(key).item_scores
            for name, scores in rated.items():
                if any(each.answer for each in scores.values()):
                    found.setdefault((0, name), EvaluatedModel(name))
            continue
        shown = re.search(r"(\d+)-shot", key.board.checks)
        for run in key.board.runs.filter(hidden=False):
            slot = (int(shown[1]) if shown else 0, run.model)
            other = found[slot].run if slot in found else None
            if other is None or run.pk > other.pk:
                found[slot] = EvaluatedModel(run.model, added.get(run.model), run=run)
    by_shots = defaultdict(list)
    for (shots, _name), evaluated in sorted(found.items()):
        by_shots[shots].append(evaluated)
    return by_shots


def _work(lease: Lease) -> dict[str, Any]:
    parts = list(_parts(lease.project, lease.options))
    if not parts:
        raise Refused(Notice("No version has a stored answer yet; evaluate one first."))
    with runner.billed(lease, scored=0, unscored=0) as result:
        for part in parts:
            try:
                graded = grade(lease, part.models, part.options)
            except NothingScored as refusal:
                # The judge may suit the other versions.
                lease.warn(labelled(part.release.version, str(refusal)))
                graded = refusal.result
            for name in ("scored", "unscored"):
                result[name] += graded[name]
        result["versions"] = list(dict.fromkeys(part.release.version for part in parts))
        if result["unscored"] and not result["scored"]:
            raise Refused(Notice("The judge could score no stored answer."))
    return result


def _added_up(spends: list[Spend]) -> list[Spend]:
    """One row for all the versions. Only the judge is called."""
    if not spends:
        return []
    total = bill(spends)
    calls = sum(total["calls"].values())
    tokens = total["input_tokens"], total["output_tokens"]
    return [Spend(spends[0].model, spends[0].purpose, calls, *tokens, total["cost"])]


@dataclass(frozen=True, kw_only=True)
class RejudgeOptions(InferenceOptions):
    judge: Annotated[str, Name(_("Judge"), metavar="J", offered=working_judges, remembered=True)]


class RejudgeStage(InferenceStage[RejudgeOptions]):
    job = JobKind(
        "rejudge", _("Judge again"), _work, summary=SUMMARY, phases=PHASES, queue=Queue.MODELS
    )
    help = "Have a judge score the stored answers of every version. No model answers again."
    options_class = RejudgeOptions
    api_path = "rejudge/"
    page = Page("trend/rejudge/", "rejudge", "evaluation/rejudge.html")
    field_order = ["judge"]

    def check(self, project: Project, options: RejudgeOptions) -> None:
        require_judge(options.judge, working_judges(project))
        require_budget(options.budget, LanguageModel.objects.filter(name=options.judge))

    def preview(self, project: Project, options: RejudgeOptions) -> Estimate:
        """An answer that several versions share is counted in each, and is paid for once."""
        spends = []
        queries = 0
        for part in _parts(project, self.job_options(project, options)):
            grading = Grading(part.release, part.models, prompts_of(project), part.options)
            estimate = estimate_evaluation(grading, options.retry)
            spends += [Spend(**row) for row in estimate["spending"]]
            queries += estimate["queries"]
        return {"queries": queries, **bill(_added_up(spends)), "warnings": []}
