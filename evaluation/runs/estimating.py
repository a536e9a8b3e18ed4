"""What a run of `evaluate` would ask, and cost."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from benchwright.models import LanguageModel
from curation.inference.calls import AnswerKey
from curation.inference.judges.model import ModelJudge
from curation.inference.requests import ModelRequest, calls_due
from curation.inference.spending import Estimate, bill, estimate, usual_output
from curation.models import Purpose
from evaluation.runs.freshness import ReuseFacts, is_reused, reuse_facts, reuse_notices
from evaluation.runs.grading import Grading


class EvaluationEstimate(Estimate, ReuseFacts):
    pass


def estimate_evaluation(grading: Grading, retry: bool) -> EvaluationEstimate:
    project = grading.project
    spends = []
    asked: dict[LanguageModel, set[int]] = {}
    reused = {}
    for model, plan in grading.answer_plans().items():
        sizes = []
        keys = set()
        asked[model] = set()
        for call in calls_due(project, model, plan(), retry=retry):
            sizes.append(call.estimated_tokens)
            keys.add(call.key)
            asked[model].add(call.query_id)
        spends.append(estimate(project, model, Purpose.ANSWER, sizes))
        reused[model.name] = _reused_times(grading, model, keys)
    judge = grading.judge
    if isinstance(judge, ModelJudge):
        prompts = _judge_prompt_sizes(grading, judge, asked, retry)
        spends.append(estimate(project, judge.model, Purpose.JUDGE, prompts))
    return {
        "queries": len(grading.sample),
        **bill(spends),
        **reuse_facts([time for times in reused.values() for time in times]),
        "warnings": [*grading.warnings(), *reuse_notices(reused, fresh=grading.is_fresh)],
    }


def _reused_times(grading: Grading, model: LanguageModel, due: set[AnswerKey]) -> list[datetime]:
    """When the model gave each answer that it would not be asked for again."""
    evaluated = next(each for each in grading.evaluated_models if each.model == model)
    times = []
    for batch in grading.chunks([evaluated]):
        for graded in batch:
            answer = graded.answer
            if answer is None or graded.row.pk not in grading.sample:
                continue
            if not is_reused(answer, None):
                continue
            if evaluated.request_for(graded.row, graded.sample).key(model) not in due:
                times.append(answer.created_at)
    return times


def _judge_prompt_sizes(
    grading: Grading,
    judge: ModelJudge,
    asked: Mapping[LanguageModel, set[int]],
    retry: bool,
) -> Iterator[float]:
    """The size of each of the judge's prompts, supposing that every answer to come is complete."""
    lengths = {model: usual_output(grading.project, model, Purpose.ANSWER) for model in asked}
    for batch in grading.chunks():
        requests: list[ModelRequest] = []
        for graded in (each for each in batch if each.row.item.needs_judge):
            model = graded.evaluated.model
            query = graded.row.as_query
            if model and model in asked and query.pk in asked[model]:
                yield from judge.prompt_sizes(query, lengths[model])
            elif graded.row.pk in grading.sample and graded.case:
                requests += judge.requests_for([graded.case])
        for call in calls_due(grading.project, judge.model, requests, retry=retry):
            yield call.estimated_tokens
