"""The `draft` stage: a model writes the references, or the criteria, that queries lack.

A query with a draft is still routed to a person to write, like one with no reference.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any

from django.db.models import Q
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor
from benchwright.items.kinds import JUDGED
from benchwright.items.messages import Messages
from benchwright.jobs.registry import JobKind, Queue
from benchwright.judging.criterion_prompt import PROPOSAL_REMINDERS, read_proposals
from benchwright.model_settings.actions import find_model
from benchwright.models import Project
from benchwright.stages.base import Page
from benchwright.stages.options import Switch
from benchwright.ui.navigation import Section, Tab
from benchwright.ui.pages import paginate
from curation.inference.calls import Reader
from curation.inference.one_model import OneModelJob
from curation.inference.prompts import language_of, render_question
from curation.inference.requests import ModelRequest
from curation.inference.runner import PHASES
from curation.inference.spending import Estimate
from curation.inference.stage import InferenceStage, OneModelOptions, require_budget
from curation.models import Origin, Prompt, Purpose, Query, Stage
from curation.models.queries import UNROUTED, QueryQuerySet
from curation.queries.filters import STATES


class DraftJob(OneModelJob):
    purpose = Purpose.DRAFT
    outcomes = ("drafted", "unchanged")
    # The column that says who wrote what it drafts.
    origin = "revision__reference_origin"

    def candidates(self) -> QueryQuerySet:
        origins = ["", Origin.MODEL] if self.options["replace"] else [""]
        return self._unwritten().filter(**{f"{self.origin}__in": origins})

    def sample(self) -> list[int]:
        """Sampled with the drafted queries included, or a rerun would pay for a new sample."""
        drawn = set(self._unwritten().sample(self.options["sample"]))
        return sorted(drawn.intersection(self.candidates().values_list("pk", flat=True)))

    def request_for(self, query: Query, prompt: Prompt) -> ModelRequest:
        text = render_question(prompt, query, query.current.content.in_context(language_of(query)))
        return ModelRequest(self.purpose, query, Messages.from_user(text))

    def apply(self, query: Query, reply: str) -> str:
        if reply == query.current.reference:
            return "unchanged"
        query.revise(Origin.MODEL, None, reference=reply, reference_origin=Origin.MODEL)
        return "drafted"

    def _unwritten(self) -> QueryQuerySet:
        unwritten = Q(**{f"{self.origin}__in": ["", Origin.MODEL]})
        unwritten &= Q(revision__criteria_origin__in=["", Origin.MODEL])
        return self.project.queries.kept().filter(
            unwritten, touched=False, revision__kind__in=JUDGED
        )


class DraftCriteriaJob(DraftJob):
    purpose = Purpose.CRITERIA
    origin = "revision__criteria_origin"

    def request_for(self, query: Query, prompt: Prompt) -> ModelRequest:
        reminder = PROPOSAL_REMINDERS[language_of(query)]
        request = super().request_for(query, prompt)
        return replace(request, read=Reader("proposals"), reminder=reminder)

    def apply(self, query: Query, reply: str) -> str:
        criteria = read_proposals(reply)
        if criteria == query.current.criteria:
            return "unchanged"
        query.revise(Origin.MODEL, None, criteria=criteria, criteria_origin=Origin.MODEL)
        return "drafted"

    def _unwritten(self) -> QueryQuerySet:
        # A new revision would void the work of those who verify a file's reference.
        return super()._unwritten().filter(stage__in=[*UNROUTED, Stage.WRITE])


def _job(project: Project, options: Mapping[str, Any]) -> DraftJob:
    return (DraftCriteriaJob if options.get("criteria") else DraftJob)(project, options)


KIND = JobKind(
    "draft",
    _("Draft"),
    lambda lease: _job(lease.project, lease.options).work(lease),
    summary=_("Queries with a new draft: %(drafted)d. No usable reply: %(failed)d."),
    phases={**PHASES, "applying": _("Reading the replies")},
    queue=Queue.MODELS,
)


@dataclass(frozen=True, kw_only=True)
class DraftOptions(OneModelOptions):
    criteria: Annotated[
        bool,
        Switch(_("Propose criteria, in the place of a reference"), help="propose criteria instead"),
    ] = False
    replace: Annotated[
        bool,
        Switch(_("Replace earlier drafts"), help="also earlier drafts", rare=True),
    ] = False


class DraftStage(InferenceStage[DraftOptions]):
    job = KIND
    help = "Have a model draft the references, or the criteria, that kept queries lack."
    options_class = DraftOptions
    api_path = "draft/"
    page = Page("draft/", "draft", "curation/draft.html")
    tab = Tab(20, Section.HARD_QUESTIONS, _("Draft"), "draft")
    field_order = ["model", "criteria", "sample", "budget", "retry"]

    def check(self, project: Project, options: DraftOptions) -> None:
        require_budget(options.budget, [find_model(options.model)])

    def job_options(self, project: Project, options: DraftOptions) -> dict[str, Any]:
        stored = super().job_options(project, options)
        if not options.criteria:
            # As in a job that an earlier version queued, so that the same request joins it.
            del stored["criteria"]
        return stored

    def preview(self, project: Project, options: DraftOptions) -> Estimate:
        return _job(project, self.job_options(project, options)).estimate()

    def page_context(self, request: HttpRequest, actor: Actor, project: Project) -> dict[str, Any]:
        kept = project.queries.kept().select_related("revision")
        return {
            "lacking": kept.filter(STATES["unanswered"][1]).count(),
            "page": paginate(request, kept.filter(STATES["drafted"][1])),
        }
