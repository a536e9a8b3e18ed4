from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.ui.pages import paginate, posted, project_page, refusals_on
from curation.ingest.actions import ingest
from curation.models import SourceKind
from curation.record.actions import record
from curation.sources.forms import LogForm, RecordForm


@project_page()
def ingest_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    form = LogForm(**posted(request))
    if form.is_valid():
        with refusals_on(form):
            ingest(actor, project, **form.cleaned_data)
            return redirect("ingest", project.slug)
    page = paginate(request, project.sources.filter(kind=SourceKind.QUERIES))
    return TemplateResponse(request, "curation/ingest.html", {"form": form, "page": page})


@project_page()
def record_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    form = RecordForm(project, **posted(request))
    if form.is_valid():
        with refusals_on(form):
            record(actor, project, **form.cleaned_data)
            return redirect("record", project.slug)
    page = paginate(request, project.sources.filter(kind=SourceKind.RECORDS))
    return TemplateResponse(request, "curation/record.html", {"form": form, "page": page})


@project_page()
def source_page(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    source = get_object_or_404(project.sources, pk=id)
    context = {"source": source, "page": paginate(request, source.rejections.all())}
    return TemplateResponse(request, "curation/source.html", context)
