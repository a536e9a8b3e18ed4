"""Pages for a project's members, invitations, progress and policy."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from annotation.checks.catalogue import CHECKS
from annotation.checks.evidence import EvidenceMissing
from annotation.models import Policy, TaskKind
from annotation.tasks.areas import LANGUAGES
from annotation.team import actions
from annotation.team.forms import (
    AddForm,
    AreasField,
    InviteForm,
    MemberForm,
    SignUpForm,
    offer_areas,
)
from annotation.team.policy import FOR_ADMINISTRATORS, MAX_VERIFIERS, set_policy
from annotation.team.progress import progress_of
from benchwright.access import Actor, role_in
from benchwright.accounts.actions import find_user, public_url
from benchwright.models import LanguageModel, Project, Role, User
from benchwright.projects.actions import remove_member
from benchwright.ui.forms import TextArea, offer
from benchwright.ui.pages import ask_to_confirm, posted, project_page, refusals_on


@never_cache
@project_page()
def members(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    inviting = "invite" in request.POST
    link = ""
    invitation = InviteForm(project, prefix="new", **(posted(request) if inviting else {}))
    form = AddForm(**({} if inviting else posted(request)))
    if invitation.is_valid():
        with refusals_on(invitation):
            created = actions.create_join_link(actor, project, **invitation.cleaned_data)
            link = public_url(request, created.path)
            invitation = InviteForm(project, prefix="new")
    if form.is_valid():
        with refusals_on(form):
            user = find_user(form.cleaned_data["name"])
            actions.add_member(actor, project, user, form.cleaned_data["role"])
            return redirect("members", project.slug)
    rows = project.memberships.select_related("user")
    context = {
        "form": form,
        "invitation": invitation,
        "link": link,
        "links": actions.open_links(project),
        "members": [(row, [LANGUAGES[code] for code in row.languages]) for row in rows],
    }
    return TemplateResponse(request, "annotation/members.html", context)


@project_page()
def member(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    row = get_object_or_404(project.memberships, pk=id)
    initial = {"role": row.role, "areas": row.areas, "languages": row.languages}
    form = MemberForm(project, initial=initial, **posted(request))
    if form.is_valid():
        with refusals_on(form):
            actions.set_member(actor, project, row.user, **form.cleaned_data)
            messages.success(request, _("Saved."))
            curator = role_in(actor, project) == Role.CURATOR
            return redirect("members" if curator else "overview", project.slug)
    return TemplateResponse(request, "annotation/member.html", {"form": form, "member": row})


@project_page()
def remove(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    user = get_object_or_404(project.memberships, pk=id).user
    if request.method != "POST":
        return ask_to_confirm(
            request,
            verb=_("Remove"),
            subject=user.username,
            consequence=_(
                "They lose their role and areas in this project, and their tasks go to others. "
                "Their account and their work stay."
            ),
            back=reverse("members", args=[project.slug]),
        )
    remove_member(actor, project, user)
    return redirect("members", project.slug) if role_in(actor, project) else redirect("projects")


@project_page()
def revoke(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    if request.method != "POST":
        return ask_to_confirm(
            request,
            verb=_("Revoke"),
            subject=get_object_or_404(project.join_links, pk=id).note or _("Invited"),
            consequence=_("Nobody can join with this link any more. You can make a new one."),
            back=reverse("members", args=[project.slug]),
        )
    actions.revoke_link(actor, project, id)
    messages.success(request, _("The link no longer works."))
    return redirect("members", project.slug)


@login_not_required
@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    link = actions.find_link(secret)
    user = request.user
    form = SignUpForm(User(), **({} if user.is_authenticated else posted(request)))
    if isinstance(user, User) and request.method == "POST":
        return redirect("overview", actions.join(secret, user).slug)
    if form.is_valid():
        with refusals_on(form):
            given = form.cleaned_data
            login(request, actions.sign_up(secret, given["name"], given["new_password1"]))
            return redirect("overview", link.project.slug)
    return render(request, "annotation/join.html", {"form": form, "link": link})


@project_page()
def progress(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    found = progress_of(project)
    context = {"progress": found, "backlog": [(kind, found.backlog[kind]) for kind in TaskKind]}
    return TemplateResponse(request, "annotation/progress.html", context)


class PolicyForm(forms.Form):
    guidelines = TextArea(
        label=_("Guidelines"),
        rows=8,
        required=False,
        help_text=_("Shown beside every task. Markdown and TeX work here."),
    )
    verifiers = forms.IntegerField(
        label=_("Verifiers for each reference"), min_value=1, max_value=MAX_VERIFIERS
    )
    model = forms.ChoiceField(
        label=_("A model that reads each claim too"),
        required=False,
        help_text=_("It is called after each submission, and by an audit."),
    )
    answer_first = forms.BooleanField(
        label=_("Verifiers answer on their own before they see the reference"), required=False
    )
    shown_metadata = TextArea(
        label=_("Metadata that a task shows"),
        rows=2,
        required=False,
        help_text=_("The log's own keys, such as timestamp or feedback, one to a line."),
    )
    needs_evidence = AreasField(label=_("Evidence is required in"))
    blocking = forms.MultipleChoiceField(
        label=_("Checks that block"),
        choices=[
            (name, check.label) for name, check in CHECKS.items() if name != EvidenceMissing.name
        ],
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=_("They must be mended, or dismissed with a reason. The others only warn."),
    )
    fetch = forms.BooleanField(
        label=_("Fetch the evidence's pages"),
        required=False,
        help_text=_("This server then calls any public host that evidence names."),
    )
    private_hosts = TextArea(
        label=_("Private hosts that may be fetched too"),
        rows=2,
        required=False,
        help_text=_("Names, addresses or networks, one to a line."),
    )

    def __init__(self, actor: Actor, policy: Policy, **kwargs: Any) -> None:
        initial = forms.model_to_dict(policy)
        for name in ("private_hosts", "shown_metadata"):
            initial[name] = "\n".join(initial[name])
        super().__init__(initial=initial, **kwargs)
        offer_areas(self, "needs_evidence", policy.project)
        names = LanguageModel.objects.values_list("name", flat=True)
        offer(self, "model", [("", _("None")), *((name, name) for name in names)])
        for name in FOR_ADMINISTRATORS:
            self.fields[name].disabled = not actor.is_admin

    def clean_shown_metadata(self) -> list[str]:
        lines = self.cleaned_data["shown_metadata"].split("\n")
        return [line.strip() for line in lines if line.strip()]

    def clean_private_hosts(self) -> list[str]:
        return str(self.cleaned_data["private_hosts"]).split()


@project_page()
def policy_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    form = PolicyForm(actor, Policy.of(project), **posted(request))
    if form.is_valid():
        with refusals_on(form):
            set_policy(actor, project, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect("policy", project.slug)
    return TemplateResponse(request, "annotation/policy.html", {"form": form})
