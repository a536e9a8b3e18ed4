"""What a run of `difficulty` would ask, and cost."""

from collections.abc import Iterator, Mapping
from typing import Any

from benchwright.judging.kinds import is_checkable
from benchwright.llm.replies import estimate_tokens
from benchwright.models import LanguageModel, Project
from curation.asking.asks import calls_due
from curation.asking.spending import Estimate, bill, estimate, usual_output
from curation.difficulty.scoring import Scoring
from curation.judges.model import ModelJudge
from curation.models import Purpose


def estimate_difficulty(project: Project, options: Mapping[str, Any]) -> Estimate:
    scoring, retry = Scoring(project, options), options["retry"]
    spends, asked = [], {}
    for model, plan in scoring.answer_plans().items():
        due = calls_due(project, model, plan(), retry=retry)
        asked[model] = {call.ask.query.pk: call.estimated_tokens for call in due}
        spends.append(estimate(project, model, Purpose.ANSWER, asked[model].values()))
    if isinstance(judge := scoring.judge, ModelJudge):
        prompts = _briefs(scoring, judge, asked, retry)
        spends.append(estimate(project, judge.model, Purpose.JUDGE, prompts))
    result = bill(spends)
    result["calls"] = {member.name: 0 for member in scoring.panel} | result["calls"]
    return {"queries": len(scoring.sample), **result, "warnings": list(scoring.warnings())}


def _briefs(
    scoring: Scoring,
    judge: ModelJudge,
    asked: Mapping[LanguageModel, Mapping[int, int]],
    retry: bool,
) -> Iterator[float]:
    """The size of each of the judge's prompts, supposing that every answer to come is complete."""
    project = scoring.project
    lengths = {model: usual_output(project, model, Purpose.ANSWER) for model in asked}
    for sheets in scoring.sheets():
        asks = []
        for sheet in (each for each in sheets if not is_checkable(each.query.current)):
            coming = [model for model in asked if sheet.query.pk in asked[model]]
            names = {model.name for model in coming}
            if len({*names, *sheet.answers, *sheet.ratings}) < scoring.quorum:
                continue
            asks += [judge.ask(case) for case in sheet.cases if case.answer.model not in names]
            frame = estimate_tokens(judge.brief(sheet.query, "").messages.text) if coming else 0
            yield from (frame + lengths[model] for model in coming)
        for call in calls_due(project, judge.model, asks, retry=retry):
            yield call.estimated_tokens
