"""The pages that span the stages: the list of projects, a project's overview, and one query."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from annotation.evidence.sources import citations_in
from annotation.models import TaskState
from annotation.tasks.comments import is_verifying, thread_of
from benchwright.access import Actor, require_admin, role_in, visible_projects
from benchwright.models import Project, Role
from benchwright.ui.pages import PAGE_SIZE, actor_of, posted, project_page, refusals_on
from curation.classify.actions import init_project
from curation.classify.taxonomy import BUILT_IN, parse_taxonomy
from curation.difficulty.replies import replies_to
from curation.funnel import funnel_of
from curation.models import Finding, Original, Screening
from curation.queries.actions import find_query
from workspace.advice import next_step
from workspace.events import events_of
from workspace.steps import steps_of


class ProjectForm(forms.Form):
    slug = forms.CharField(label=_("Short name"), help_text=_("Used in links and commands."))
    name = forms.CharField(label=_("Title"), required=False)
    taxonomy = forms.ChoiceField(
        label=_("Taxonomy"),
        choices=[("", _("None: use the log's own labels")), *((name, name) for name in BUILT_IN)],
        required=False,
    )
    file = forms.FileField(label=_("Or a taxonomy file, in JSON"), required=False)


def projects(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    if request.method == "POST":
        require_admin(actor)
    form = ProjectForm(**posted(request))
    if form.is_valid():
        fields = form.cleaned_data
        with refusals_on(form):
            file = fields["file"]
            taxonomy = fields["taxonomy"] or None
            if file:
                taxonomy = parse_taxonomy(file.read(), file.name)
            project = init_project(actor, fields["slug"], name=fields["name"], taxonomy=taxonomy)
            return redirect("overview", project.slug)
    rows = [(project, funnel_of(project)) for project in visible_projects(actor)]
    return render(request, "workspace/projects.html", {"form": form, "rows": rows})


@project_page(Role.ANNOTATOR)
def overview(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    funnel = funnel_of(project)
    context = {
        "funnel": funnel,
        "steps": steps_of(project, funnel),
        "advice": next_step(actor, project, funnel),
        "curator": role_in(actor, project) == Role.CURATOR,
        "jobs": project.jobs.active().filter(parent=None),
        "last_job": project.jobs.filter(parent=None).first(),
        "release": project.releases.first(),
    }
    return TemplateResponse(request, "workspace/overview.html", context)


@project_page()
def query_page(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    query = find_query(project, id)
    context = {
        "query": query,
        "drop": query.drops.filter(undone_at=None).first(),
        "task": query.tasks.filter(state=TaskState.OPEN).first(),
        "duplicates": query.duplicates.select_related("revision")[:PAGE_SIZE],
        "findings": Finding.objects.filter(query=query).open().select_related("revision"),
        "cited": citations_in(query.current),
        "thread": thread_of(actor, query, named=True),
        "has_original": Original.objects.filter(query=query).exists(),
        "replies": replies_to(query),
        "screening": Screening.objects.filter(query=query).current().first(),
        "events": [] if is_verifying(actor, query) else events_of(query),
    }
    return TemplateResponse(request, "workspace/query.html", context)
