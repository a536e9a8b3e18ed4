from dataclasses import dataclass
from typing import Annotated, Any

from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor
from benchwright.llm.actions import find_model
from benchwright.models import Project
from benchwright.stages.base import Page
from benchwright.stages.options import Switch
from benchwright.ui.navigation import Entry, Section
from benchwright.ui.pages import paginate
from curation.asking.spending import Estimate
from curation.asking.stage import AskingStage, OneModelOptions, require_budget
from curation.draft.job import KIND, Draft
from curation.models import Origin


@dataclass(frozen=True, kw_only=True)
class DraftOptions(OneModelOptions):
    replace: Annotated[bool, Switch(_("Replace earlier drafts"), help="also earlier drafts")] = (
        False
    )


class DraftStage(AskingStage[DraftOptions]):
    job = KIND
    help = "Have a model draft the references that kept queries lack."
    options_class = DraftOptions
    api_path = "draft/"
    page = Page("draft/", "draft", "curation/draft.html")
    sidebar_entry = Entry(38, Section.CURATE, _("Draft"), "draft")
    field_order = ["model", "sample", "budget", "retry"]

    def check(self, project: Project, options: DraftOptions) -> None:
        require_budget(options.budget, [find_model(options.model)])

    def preview(self, project: Project, options: DraftOptions) -> Estimate:
        return Draft(project, self.job_options(project, options)).estimate()

    def page_context(self, request: HttpRequest, actor: Actor, project: Project) -> dict[str, Any]:
        kept = project.queries.kept().select_related("revision")
        return {
            "lacking": kept.filter(revision__reference_origin="").count(),
            "page": paginate(request, kept.filter(revision__reference_origin=Origin.MODEL)),
        }
