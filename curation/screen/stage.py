from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor
from benchwright.llm.actions import find_model
from benchwright.models import Project
from benchwright.stages.base import Page
from benchwright.stages.options import Choices
from benchwright.ui.navigation import Entry, Section
from benchwright.ui.pages import paginate
from curation.asking.spending import Estimate
from curation.asking.stage import AskingStage, OneModelOptions, require_budget
from curation.models import Screening
from curation.models.answers import FAULTS
from curation.screen.job import KIND, Screen


@dataclass(frozen=True, kw_only=True)
class ScreenOptions(OneModelOptions):
    ignore: Annotated[
        Sequence[str],
        Choices(
            _("Note these, but drop nothing for them"),
            help="criteria to note, but drop nothing for",
            choices=list(FAULTS.items()),
            remembered=True,
        ),
    ] = ()


class ScreenStage(AskingStage[ScreenOptions]):
    job = KIND
    help = "Have a model say which queries are unfit for a benchmark, and drop them."
    options_class = ScreenOptions
    api_path = "screen/"
    page = Page("screen/", "screen", "curation/screen.html")
    sidebar_entry = Entry(37, Section.CURATE, _("Screen"), "screen")

    def check(self, project: Project, options: ScreenOptions) -> None:
        require_budget(options.budget, [find_model(options.model)])

    def job_options(self, project: Project, options: ScreenOptions) -> dict[str, Any]:
        return {**super().job_options(project, options), "ignore": sorted(options.ignore)}

    def preview(self, project: Project, options: ScreenOptions) -> Estimate:
        return Screen(project, self.job_options(project, options)).estimate()

    def page_context(self, request: HttpRequest, actor: Actor, project: Project) -> dict[str, Any]:
        screened = Screening.objects.filter(query__project=project).current()
        faulty = screened.exclude(faults=[])
        counts = Counter(name for own in faulty.values_list("faults", flat=True) for name in own)
        chosen = request.GET.get("fault")
        if chosen in FAULTS:
            faulty = faulty.filter(faults__icontains=f'"{chosen}"')
        return {
            "screened": screened.count(),
            "faults": [(name, label, counts[name]) for name, label in FAULTS.items()],
            "page": paginate(request, faulty.select_related("query", "revision")),
        }
