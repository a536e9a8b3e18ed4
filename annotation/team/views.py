"""Pages for a project's members, invitations, progress and reverifying."""

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from annotation.models import TaskKind
from annotation.tasks.areas import LANGUAGES
from annotation.team import actions
from annotation.team.forms import (
    AddForm,
    InviteForm,
    MemberForm,
    SignUpForm,
)
from annotation.team.progress import progress_of
from annotation.team.reverifying import preview_reverification, reverify
from benchwright.access import Actor, role_in
from benchwright.accounts.actions import find_user, public_url
from benchwright.models import Project, Role, User
from benchwright.projects.actions import remove_member
from benchwright.text import storable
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
    if not role_in(actor, project):
        return redirect("projects")
    return offer_reverifying(actor, project, user) or redirect("members", project.slug)


def offer_reverifying(actor: Actor, project: Project, user: User | None) -> HttpResponse | None:
    if not preview_reverification(actor, project, user).reopened:
        return None
    query = {"member": user.username} if user else None
    return redirect(reverse("reverify", args=[project.slug], query=query))


@project_page()
def reverify_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    name = storable(request.GET.get("member", ""))
    user = find_user(name, or_disabled=True) if name else None
    if request.method == "POST":
        count = reverify(actor, project, user).reopened
        messages.success(request, _("Reopened: %(count)d.") % {"count": count})
        return redirect("progress", project.slug)
    context = {"member": user, "found": preview_reverification(actor, project, user)}
    return TemplateResponse(request, "annotation/reverify.html", context)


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
