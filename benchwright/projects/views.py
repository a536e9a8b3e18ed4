from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from benchwright.access import Actor, role_in
from benchwright.accounts.actions import find_user
from benchwright.models import Project, Role
from benchwright.projects import actions
from benchwright.ui.pages import paginate, posted, project_page, refusals_on


class MemberForm(forms.Form):
    name = forms.CharField(
        label=_("User name"), help_text=_("An administrator creates the account first.")
    )
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices)


@project_page()
def members(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    form = MemberForm(**posted(request))
    if form.is_valid():
        with refusals_on(form):
            user = find_user(form.cleaned_data["name"])
            actions.set_role(actor, project, user, form.cleaned_data["role"])
            return redirect("members", project.slug)
    context = {"form": form, "members": project.memberships.select_related("user")}
    return TemplateResponse(request, "benchwright/members.html", context)


@require_POST
@project_page()
def remove_member(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    actions.remove_member(actor, project, get_object_or_404(project.memberships, pk=id).user)
    return redirect("members", project.slug) if role_in(actor, project) else redirect("projects")


@project_page()
def audit_trail(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    page = paginate(request, project.audit_events.select_related("user"))
    return TemplateResponse(request, "benchwright/audit.html", {"page": page})
