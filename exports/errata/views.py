from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.ui.pages import cleaned, go_back, paginate, project_page
from exports.errata.actions import errata_of, open_erratum
from exports.errata.mending import status_of
from exports.releases.lineage import find_release


class ErratumForm(forms.Form):
    version = forms.CharField()
    question_id = forms.CharField()
    text = forms.CharField(required=False)


@project_page()
def errata(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    if request.method == "POST":
        given = cleaned(ErratumForm(request.POST))
        open_erratum(actor, find_release(project, given.pop("version")), **given)
        messages.success(request, _("The erratum is open. Its fix goes into the next version."))
        return go_back(request)
    page = paginate(request, errata_of(project))
    context = {"page": page, "statuses": [status_of(erratum) for erratum in page]}
    return TemplateResponse(request, "exports/errata.html", context)
