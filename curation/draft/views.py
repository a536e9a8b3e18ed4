from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.ui.pages import paginate, project_page
from curation.asking.forms import OneModelForm
from curation.asking.views import stage_page
from curation.draft import actions
from curation.models import Origin


class DraftForm(OneModelForm):
    stage = "draft"
    remembered = ("model",)

    replace = forms.BooleanField(label=_("Replace earlier drafts"), required=False)


@project_page()
def draft_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    def found() -> dict[str, Any]:
        kept = project.queries.kept().select_related("revision")
        return {
            "lacking": kept.filter(revision__reference_origin="").count(),
            "page": paginate(request, kept.filter(revision__reference_origin=Origin.MODEL)),
        }

    start, estimate = actions.draft, actions.preview_draft
    return stage_page(request, actor, project, DraftForm, start, estimate, found)
