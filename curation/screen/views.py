from collections import Counter
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.ui.pages import paginate, project_page
from curation.asking.forms import OneModelForm
from curation.asking.views import stage_page
from curation.models import Screening
from curation.models.answers import FAULTS
from curation.screen import actions


class ScreenForm(OneModelForm):
    stage = "screen"
    remembered = ("ignore", "model")

    ignore = forms.MultipleChoiceField(
        label=_("Note these, but drop nothing for them"),
        choices=list(FAULTS.items()),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )


@project_page()
def screen_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    def found() -> dict[str, Any]:
        screened = Screening.objects.filter(query__project=project).current()
        faulty = screened.exclude(faults=[])
        counts = Counter(name for own in faulty.values_list("faults", flat=True) for name in own)
        if (fault := request.GET.get("fault")) in FAULTS:
            faulty = faulty.filter(faults__icontains=f'"{fault}"')
        return {
            "screened": screened.count(),
            "faults": [(name, label, counts[name]) for name, label in FAULTS.items()],
            "page": paginate(request, faulty.select_related("query", "revision")),
        }

    start, estimate = actions.screen, actions.preview_screen
    return stage_page(request, actor, project, ScreenForm, start, estimate, found)
