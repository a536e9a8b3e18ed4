from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.ui.pages import cleaned, go_back, paginate, project_page, ticked_ids
from curation.models import SourceKind
from curation.queries import actions
from curation.queries.categories import category_names
from curation.queries.filters import QueryFilter, scored_against_draft, with_copies
from curation.queries.slices import common_conditions


class DropForm(forms.Form):
    note = forms.CharField(required=False)


@project_page()
def queries(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    found = QueryFilter(request.GET, with_copies(project.queries.select_related("revision")))
    narrowed = any(value for name, value in request.GET.items() if name not in ("page", "order"))
    page = paginate(request, found.qs, count=None if narrowed else project.tallies.total())
    suggested = common_conditions(project)
    context = {
        "form": found.form,
        "page": page,
        "against_draft": scored_against_draft(page),
        "conditions": [each for each in request.GET.getlist("where") if each.strip()],
        "suggested": suggested,
        "has_metadata": bool(suggested) or any(query.metadata for query in page),
        "categories": category_names(project),
        "sources": project.sources.filter(kind=SourceKind.QUERIES, undone_at=None, added__gt=0),
    }
    return TemplateResponse(request, "curation/queries.html", context)


@require_POST
@project_page()
def drop(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    actions.drop_query(actor, actions.find_query(project, id), **cleaned(DropForm(request.POST)))
    messages.success(request, _("Dropped. Restore undoes this."))
    return redirect("query", project.slug, id)


@require_POST
@project_page()
def restore(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    actions.restore_query(actor, actions.find_query(project, id))
    messages.success(request, _("Restored. No rerun will drop it for that reason again."))
    return redirect("query", project.slug, id)


@require_POST
@project_page()
def bulk(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    """Act on the ticked rows, or on all that match the filters in the URL."""
    if "everything" in request.POST:
        found = QueryFilter(request.GET, project.queries.all())
        # A filter that is not valid is left out, which here would widen the selection.
        cleaned(found.form)
        chosen = found.qs
    else:
        chosen = actions.find_queries(project, ticked_ids(request))
    if "restore" in request.POST:
        count = actions.restore_queries(actor, project, chosen)
        messages.success(request, _("Queries restored: %(count)d.") % {"count": count})
    else:
        count = actions.drop_queries(actor, project, chosen, **cleaned(DropForm(request.POST)))
        messages.success(request, _("Queries dropped: %(count)d.") % {"count": count})
    return go_back(request)
