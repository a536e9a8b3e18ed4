"""What a run of `evaluate` would ask, and cost."""

from collections.abc import Iterator, Mapping
from typing import Any

from benchwright.judging.kinds import OPEN
from benchwright.llm.replies import estimate_tokens
from benchwright.models import LanguageModel
from curation.asking.asks import calls_due
from curation.asking.spending import bill, estimate, usual_output
from curation.judges.model import ModelJudge
from curation.models import Purpose
from evaluation.runs.grading import Grading


def estimate_evaluation(grading: Grading, retry: bool) -> dict[str, Any]:
    project, spends, asked = grading.project, [], {}
    for model, plan in grading.answer_plans().items():
        due = calls_due(project, model, plan(), retry=retry)
        sizes = [(call.ask.query.pk, estimate_tokens(call.prompt)) for call in due]
        asked[model] = {query for query, _size in sizes}
        spends.append(estimate(project, model, Purpose.ANSWER, [size for _query, size in sizes]))
    if isinstance(judge := grading.judge, ModelJudge):
        prompts = _briefs(grading, judge, asked, retry)
        spends.append(estimate(project, judge.model, Purpose.JUDGE, prompts))
    return {"queries": len(grading.sample), **bill(spends), "warnings": list(grading.warnings())}


def _briefs(
    grading: Grading,
    judge: ModelJudge,
    asked: Mapping[LanguageModel, set[int]],
    retry: bool,
) -> Iterator[float]:
    """The size of each of the judge's prompts, supposing that every answer to come is complete."""
    lengths = {model: usual_output(grading.project, model, Purpose.ANSWER) for model in asked}
    for entries in grading.chunks():
        asks = []
        for entry in (each for each in entries if each.row.item.kind == OPEN):
            model, query = entry.entrant.model, entry.row.as_query
            if model and query.pk in asked[model]:
                yield estimate_tokens(judge.brief(query, "").prompt) + lengths[model]
            elif entry.row.pk in grading.sample and (case := entry.case):
                asks.append(judge.ask(case))
        for call in calls_due(grading.project, judge.model, asks, retry=retry):
            yield estimate_tokens(call.prompt)
