from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from annotation.comments.actions import is_verifying, thread_of
from annotation.fetching.sources import cited_in
from annotation.models import TaskState
from benchwright.access import Actor
from benchwright.models import Project
from benchwright.ui.pages import PAGE_SIZE, project_page
from curation.difficulty.replies import replies_to
from curation.models import Finding, Original, Screening
from curation.queries.actions import find_query
from exports.story.events import events_of


@project_page()
def story(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    query = find_query(project, id)
    context = {
        "query": query,
        "drop": query.drops.filter(undone_at=None).first(),
        "task": query.tasks.filter(state=TaskState.OPEN).first(),
        "duplicates": query.duplicates.select_related("revision")[:PAGE_SIZE],
        "findings": Finding.objects.filter(query=query).open().select_related("revision"),
        "cited": cited_in(query.current),
        "thread": thread_of(actor, query, named=True),
        "has_original": Original.objects.filter(query=query).exists(),
        "replies": replies_to(query),
        "screening": Screening.objects.filter(query=query).current().first(),
        "events": [] if is_verifying(actor, query) else events_of(query),
    }
    return TemplateResponse(request, "exports/query.html", context)
