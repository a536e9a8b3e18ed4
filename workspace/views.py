"""The pages that span the stages: the list of projects, a project's overview, and one query."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from annotation.evidence.sources import citations_in
from annotation.models import TaskState
from annotation.routing.filters import with_holder_names
from annotation.tasks.comments import is_verifying, thread_of
from benchwright.access import Actor, require_admin, role_in, visible_projects
from benchwright.jobs.registry import incidental_stages
from benchwright.models import Project, Role
from benchwright.stages.options import options_from
from benchwright.ui.pages import PAGE_SIZE, actor_of, posted, project_page, refusals_on
from curation.classify.actions import init_project
from curation.difficulty.bases import bases_of
from curation.difficulty.replies import replies_to
from curation.difficulty.stage import DifficultyOptions, DifficultyStage
from curation.doubt.doubts import doubts_of
from curation.funnel import funnel_of
from curation.models import Finding, Original, Screening
from curation.queries.actions import find_query
from curation.sources.options import UploadForm
from workspace.advice import next_step
from workspace.events import events_of
from workspace.guide import Guide, TaxonomyForm, choose_taxonomy, is_guided
from workspace.run import continue_from_queries
from workspace.steps import steps_of


class ProjectForm(forms.Form):
    slug = forms.CharField(label=_("Short name"), help_text=_("Used in links and commands."))
    name = forms.CharField(label=_("Title"), required=False)


def projects(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    if request.method == "POST":
        require_admin(actor)
    form = ProjectForm(**posted(request))
    if form.is_valid():
        fields = form.cleaned_data
        with refusals_on(form):
            project = init_project(actor, fields["slug"], name=fields["name"])
            return redirect("overview", project.slug)
    visible = visible_projects(actor)
    context = {
        "form": form,
        "rows": [
            (project, role_in(actor, project) != Role.VIEWER and funnel_of(project))
            for project in visible.filter(archived_at=None)
        ],
        "archived": visible.exclude(archived_at=None),
    }
    return render(request, "workspace/projects.html", context)


@project_page(Role.VIEWER)
def overview(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    if role_in(actor, project) == Role.VIEWER:
        return redirect("leaderboards", project.slug)
    funnel = funnel_of(project)
    is_curator = role_in(actor, project) == Role.CURATOR
    jobs = project.jobs.filter(parent=None).exclude(stage__in=incidental_stages())
    context: dict[str, Any] = {
        "funnel": funnel,
        "steps": steps_of(project, funnel),
        "curator": is_curator,
        "jobs": jobs.active(),
        "last_job": jobs.first(),
        "release": project.releases.first(),
    }
    if is_curator and is_guided(project):
        guide = Guide(project, funnel, again="sample" in request.GET)
        context["guide"] = guide
        if _take_step(request, actor, guide, context):
            return redirect("overview", project.slug)
    elif not project.archived_at:
        context["advice"] = next_step(actor, project, funnel)
    return TemplateResponse(request, "workspace/overview.html", context)


def _take_step(request: HttpRequest, actor: Actor, guide: Guide, context: dict[str, Any]) -> bool:
    """Put the open step's form into the context, and say whether posting it has done the step."""
    project = guide.project
    # The project may have moved on since the page was opened. A sample's form must not start the
    # whole run.
    data = posted(request) if request.POST.get("step") == guide.current else {}
    if guide.current == "log":
        context["form"] = UploadForm()
    elif guide.current == "taxonomy":
        form: forms.Form = TaxonomyForm(**data)
        context["form"] = form
        if form.is_valid():
            choose_taxonomy(actor, project, form.cleaned_data["taxonomy"])
            return True
    elif guide.current in ("sample", "run"):
        stage = DifficultyStage()
        form = guide.panel_form(stage.initial(request, project), **data)
        context["form"] = form
        if form.is_valid():
            options = options_from(DifficultyOptions, form.cleaned_data)
            with refusals_on(form):
                if "dry_run" not in request.POST:
                    continue_from_queries(actor, project, options)
                    return True
                context.update(stage.preview_context(stage.dry_run(actor, project, options)))
    return False


@project_page()
def query_page(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    query = find_query(project, id)
    context = {
        "query": query,
        "drop": query.drops.filter(undone_at=None).first(),
        "task": with_holder_names(project, query.tasks.filter(state=TaskState.OPEN)).first(),
        "duplicates": query.duplicates.select_related("revision")[:PAGE_SIZE],
        "findings": Finding.objects.filter(query=query).open().select_related("revision"),
        "cited": citations_in(query.current),
        "doubt": doubts_of(project, [query.pk]).get(query.pk),
        "thread": thread_of(actor, query, named=True),
        "has_original": Original.objects.filter(query=query).exists(),
        "basis": next(iter(bases_of(project.queries.filter(pk=query.pk))), None),
        "replies": replies_to(query),
        "screening": Screening.objects.filter(query=query).current().first(),
        "events": [] if is_verifying(actor, query) else events_of(query),
    }
    return TemplateResponse(request, "workspace/query.html", context)
