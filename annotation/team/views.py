from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotation.models import TaskKind
from annotation.team import actions
from annotation.team.areas import LANGUAGES
from annotation.team.forms import AddForm, InviteForm, MemberForm, SignUpForm
from annotation.team.progress import progress_of
from benchwright.access import Actor, role_in
from benchwright.accounts.actions import find_user, public_url
from benchwright.models import Project, Role, User
from benchwright.projects.actions import remove_member
from benchwright.ui.pages import posted, project_page, refusals_on


@never_cache
@project_page()
def members(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    inviting, link = "invite" in request.POST, ""
    invitation = InviteForm(project, prefix="new", **(posted(request) if inviting else {}))
    form = AddForm(**({} if inviting else posted(request)))
    if invitation.is_valid():
        with refusals_on(invitation):
            link = public_url(
                request, actions.invite(actor, project, **invitation.cleaned_data).path
            )
            invitation = InviteForm(project, prefix="new")
    if form.is_valid():
        with refusals_on(form):
            user = find_user(form.cleaned_data["name"])
            actions.set_member(actor, project, user, form.cleaned_data["role"])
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


@require_POST
@project_page()
def remove(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    remove_member(actor, project, get_object_or_404(project.memberships, pk=id).user)
    return redirect("members", project.slug) if role_in(actor, project) else redirect("projects")


@require_POST
@project_page()
def revoke(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    actions.revoke_link(actor, project, id)
    messages.success(request, _("The link no longer works."))
    return redirect("members", project.slug)


@login_not_required
@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    link, user = actions.find_link(secret), request.user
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
