"""What a run of `difficulty` would cost, asking every member or thriftily."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from statistics import fmean
from typing import Any, TypedDict

from benchwright.items.kinds import is_checkable
from benchwright.models import LanguageModel, Project
from curation.difficulty.drafting import Drafter
from curation.difficulty.panel import PanelMember
from curation.difficulty.scoring import Scoring
from curation.difficulty.selection import share_to_ask
from curation.inference.judges.local import LocalJudge
from curation.inference.judges.model import ModelJudge
from curation.inference.requests import ModelRequest, calls_due
from curation.inference.spending import Estimate, Spend, bill, estimate, usual_output
from curation.models import Purpose

_USUAL_PROMPT = 200


class Price(TypedDict):
    calls: int
    cost: float | None


class DifficultyEstimate(Estimate):
    # Whichever was chosen is in the other keys too.
    full: Price
    thrifty: Price


def cheapest_first(project: Project, panel: list[PanelMember]) -> list[PanelMember]:
    """Recorded models come first, and those with no price last, in the order given."""

    def price(member: PanelMember) -> float:
        if member.model is None:
            return -1
        cost = estimate(project, member.model, Purpose.ANSWER, [_USUAL_PROMPT]).cost
        return math.inf if cost is None else cost

    return sorted(panel, key=price)


def estimate_difficulty(project: Project, options: Mapping[str, Any]) -> DifficultyEstimate:
    scoring = Scoring(project, options)
    retry = options["retry"]
    drafting = []
    drafted: set[int] = set()
    if name := options.get("draft_with"):
        drafter = Drafter(project, name, scoring.sample)
        drafted = set(drafter.ids)
        for model, plan in drafter.plans().items():
            sizes = (
                call.estimated_tokens for call in calls_due(project, model, plan(), retry=retry)
            )
            drafting.append(estimate(project, model, Purpose.DRAFT, sizes))
    spends = []
    asked = {}
    for model, plan in scoring.answer_plans().items():
        due = calls_due(project, model, plan(), retry=retry)
        asked[model] = {
            call.query_id: call.estimated_tokens
            for call in due
            if not (model.name == name and call.query_id in drafted)
        }
        spends.append(estimate(project, model, Purpose.ANSWER, asked[model].values()))
    judge = scoring.judge
    if isinstance(judge, ModelJudge):
        prompts = _judge_prompt_sizes(scoring, judge, asked, retry, drafted)
        spends.append(estimate(project, judge.model, Purpose.JUDGE, prompts))
    full = bill(drafting + spends)
    thrifty = bill(drafting + _thriftily(scoring, spends, options, drafted))
    chosen = thrifty if options.get("thrifty") else full
    chosen["calls"] = {member.name: 0 for member in scoring.panel} | chosen["calls"]
    return {
        "queries": len(scoring.sample) + len(scoring.unranked),
        **chosen,
        "warnings": list(scoring.warnings()),
        "full": Price(calls=sum(full["calls"].values()), cost=full["cost"]),
        "thrifty": Price(calls=sum(thrifty["calls"].values()), cost=thrifty["cost"]),
    }


def _thriftily(
    scoring: Scoring, spends: list[Spend], options: Mapping[str, Any], drafted: set[int]
) -> list[Spend]:
    keep = options["keep"]
    panel = cheapest_first(scoring.project, scoring.panel)
    shares = {each.name: share_to_ask(keep, len(panel), at) for at, each in enumerate(panel)}
    queries = len(scoring.sample)
    # The first answer ranks nothing if it is the draft, or if there is nothing to compare it with.
    unranked = len(drafted) if panel[0].name == options.get("draft_with") else 0
    if isinstance(scoring.judge, LocalJudge) and not unranked:
        unranked = scoring.revisions.filter(reference="").count() - len(drafted)
    if len(panel) > 1 and unranked > 0:
        shares[panel[1].name] += (1 - shares[panel[1].name]) * unranked / queries
    reduced = []
    for spend in spends:
        if spend.purpose == Purpose.ANSWER:
            spared = (1 - shares[spend.model]) * queries
        else:
            spared = (1 - fmean(shares.values())) * queries * len(panel)
        # What an earlier thrifty run has stored is of the hardest, which this one needs too.
        part = max(0, 1 - spared / spend.calls) if spend.calls else 0
        reduced.append(
            replace(
                spend,
                calls=round(part * spend.calls),
                input_tokens=round(part * spend.input_tokens),
                output_tokens=round(part * spend.output_tokens),
                cost=spend.cost and part * spend.cost,
            )
        )
    return reduced


def _judge_prompt_sizes(
    scoring: Scoring,
    judge: ModelJudge,
    asked: Mapping[LanguageModel, Mapping[int, int]],
    retry: bool,
    drafted: set[int],
) -> Iterator[float]:
    """The size of each of the judge's prompts, supposing that every answer to come is complete."""
    project = scoring.project
    lengths = {model: usual_output(project, model, Purpose.ANSWER) for model in asked}
    for results in scoring.results():
        requests: list[ModelRequest] = []
        for result in results:
            if is_checkable(result.query.current):
                continue
            coming = [model for model in asked if result.query.pk in asked[model]]
            names = {model.name for model in coming}
            if len({*names, *result.answers, *result.ratings}) < scoring.quorum(result) - (
                result.query.pk in drafted
            ):
                continue
            answered = (case for case in result.cases if case.answer.model not in names)
            requests += judge.requests_for(answered)
            # A draft is about as long as an answer.
            texts = 1 + (result.query.pk in drafted)
            for model in coming:
                yield from judge.prompt_sizes(result.query, texts * lengths[model])
        for call in calls_due(project, judge.model, requests, retry=retry):
            yield call.estimated_tokens
