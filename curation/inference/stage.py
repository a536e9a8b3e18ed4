"""The options, stage class and command that all stages that call models build on."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from benchwright.command import Result
from benchwright.errors import Refused
from benchwright.models import Job, LanguageModel, Project
from benchwright.stages.base import BaseStage
from benchwright.stages.command import StageCommand
from benchwright.stages.options import Count, Name, Number, Switch
from benchwright.text import money
from curation.inference.spending import Spend

SPENDING_COLUMNS = ["Model", "Purpose", "Calls", "Tokens in", "Tokens out", "Cost"]


@dataclass(frozen=True, kw_only=True)
class InferenceOptions:
    sample: Annotated[
        int | None,
        Count(
            _("Try on a sample of"),
            hint=_("All if left empty."),
            help="ask about this many queries only",
        ),
    ] = None
    budget: Annotated[
        float | None,
        Number(
            _("Budget"),
            hint=_("In the currency of the models' prices."),
            help="stop before spending more than this",
            metavar="AMOUNT",
            minimum=0,
            rare=True,
        ),
    ] = None
    retry: Annotated[
        bool,
        Switch(
            _("Retry failed calls (billed again)"),
            help="retry failed calls (billed again)",
            rare=True,
        ),
    ] = False


def added_models(project: Project) -> list[str]:
    return list(LanguageModel.objects.values_list("name", flat=True))


OptionsT = TypeVar("OptionsT", bound=InferenceOptions)


@dataclass(frozen=True, kw_only=True)
class OneModelOptions(InferenceOptions):
    model: Annotated[str, Name(_("Model"), metavar="M", offered=added_models, remembered=True)]


class InferenceStage(BaseStage[OptionsT]):
    """A stage that calls models.

    Its form starts with the last run's options, so that a second run finds the first one's replies.
    With `?retry=JOB`, the form is set to retry that job's failed calls.
    """

    dry_run_help = "estimate calls, tokens and cost; call nothing"

    def last_job(self, request: HttpRequest, project: Project) -> Job | None:
        # A job of `keep` is one of difficulty too, but calls no model.
        jobs = project.jobs.filter(stage=self.job.name, options__has_key="budget")
        named = request.GET.get("retry", "")
        if re.fullmatch("[0-9]{1,18}", named):
            return jobs.filter(pk=int(named)).first() or jobs.first()
        return jobs.first()

    def initial(self, request: HttpRequest, project: Project) -> dict[str, Any]:
        initial = super().initial(request, project)
        if "retry" in request.GET and (last := self.last_job(request, project)):
            initial.update(retry=True, sample=last.options["sample"])
        return initial

    def preview_context(self, preview: Mapping[str, Any]) -> dict[str, Any]:
        return {"estimate": preview, "spends": [Spend(**row) for row in preview["spending"]]}


class InferenceCommand(StageCommand):
    """The command of an `InferenceStage`. It also prints what was spent, or would be."""

    def run(self, **options: Any) -> Result:
        result = super().run(**options)
        if options["dry_run"]:
            for warning in result["warnings"]:
                self.warn(warning)
            self.say(f"Dry run. Queries: {result['queries']}. Tokens and cost are estimates.")
        if result["spending"]:
            self.table(SPENDING_COLUMNS, map(spending_row, result["spending"]))
        if len(result["spending"]) > 1 and result["cost"]:
            self.say(f"Cost in all: {money(result['cost'])}.")
        return result


def require_budget(budget: float | None, models: Iterable[LanguageModel]) -> None:
    """Refuse a budget that calls to these models could not be held to."""
    if budget is None:
        return
    if not 0 <= budget < math.inf:
        raise Refused(gettext("A budget is an amount of 0 or more."))
    unpriced = [model.name for model in models if model.cost(0, 0) is None]
    if unpriced:
        message = _("A budget needs prices, and %(name)s has none; an administrator sets them.")
        raise Refused(message % {"name": unpriced[0]})


def spending_row(spend: Mapping[str, Any]) -> list[str]:
    counts = (f"{spend[name]:,}" for name in ("calls", "input_tokens", "output_tokens"))
    cost = "no price" if spend["cost"] is None else money(spend["cost"])
    return [spend["model"], spend["purpose"], *counts, cost]
