from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.projects.actions import edit_project
from benchwright.ui.pages import paginate, posted, project_page


@project_page()
def audit_trail(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    page = paginate(request, project.audit_events.select_related("user"))
    return TemplateResponse(request, "benchwright/audit.html", {"page": page})


class TitleForm(forms.Form):
    name = forms.CharField(label=_("Title"), max_length=200)


@project_page()
def project_settings(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    if "archived" in request.POST:
        edit_project(actor, project, archived=request.POST["archived"] == "yes")
        return redirect("project_settings", project.slug)
    form = TitleForm(initial={"name": project.name}, **posted(request))
    if form.is_valid():
        edit_project(actor, project, name=form.cleaned_data["name"])
        messages.success(request, _("Saved."))
        return redirect("project_settings", project.slug)
    return TemplateResponse(request, "benchwright/project.html", {"form": form})
