from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from benchwright.access import Actor
from benchwright.errors import Refused
from benchwright.models import Project
from benchwright.ui.pages import posted, project_page, refusals_on
from curation.classify import editing
from curation.classify.forms import CategoryForm, LoadForm
from curation.classify.taxonomy import dump_taxonomy, parse_taxonomy
from curation.models import Category


@project_page()
def taxonomy_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    form = LoadForm(**posted(request))
    if form.is_valid():
        with refusals_on(form):
            file = form.cleaned_data["file"]
            taxonomy = form.cleaned_data["taxonomy"]
            if not (file or taxonomy):
                raise Refused(_("Choose a file or a built-in taxonomy."))
            taxonomy = parse_taxonomy(file.read(), file.name) if file else taxonomy
            editing.load_taxonomy(actor, project, taxonomy)
            return _changed(request, project)
    top = project.categories.filter(parent=None).prefetch_related("subcategories")
    return TemplateResponse(request, "curation/taxonomy.html", {"form": form, "categories": top})


@project_page()
def download(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    return JsonResponse(
        dump_taxonomy(project),
        json_dumps_params={"ensure_ascii": False, "indent": 2},
        headers={
            "Content-Disposition": content_disposition_header(True, f"{project.slug}-taxonomy.json")
        },
    )


@project_page()
def add(
    request: HttpRequest, actor: Actor, project: Project, id: int | None = None
) -> HttpResponse:
    parent = None if id is None else get_object_or_404(project.categories, pk=id, parent=None)
    return _edit(request, actor, Category(project=project, parent=parent))


@project_page()
def edit(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    entry = get_object_or_404(project.categories, pk=id)
    if "delete" in request.POST:
        editing.delete_category(actor, entry)
        return _changed(request, project)
    return _edit(request, actor, entry)


def _edit(request: HttpRequest, actor: Actor, entry: Category) -> HttpResponse:
    form = CategoryForm(entry, **posted(request))
    if form.is_valid():
        with refusals_on(form):
            editing.save_category(actor, entry, **form.cleaned_data)
            return _changed(request, entry.project)
    return TemplateResponse(request, "curation/category.html", {"form": form, "entry": entry})


def _changed(request: HttpRequest, project: Project) -> HttpResponse:
    messages.success(request, _("The taxonomy is saved. Classify again to renew the guesses."))
    return redirect("taxonomy", project.slug)
