from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.ui.pages import paginate, posted, project_page, refusals_on
from curation.classify.forms import MappingForm
from curation.classify.mapping import Mapped, candidates_of, log_labels, map_labels


@project_page()
def mapping_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    labels = log_labels(project)
    page = paginate(request, labels)
    targets = [candidate.target for candidate in candidates_of(project)]
    shown = list(page)
    if request.method == "POST":
        # An import may have changed the order since the page was drawn.
        shown = [each for each in labels if MappingForm.field_name(each.label) in request.POST]
    form = MappingForm(project, shown, targets, **posted(request))
    if form.is_valid():
        with refusals_on(form):
            _report(request, map_labels(actor, project, form.changes()))
            return redirect("map_labels", project.slug)
    context = {"form": form, "page": page, "has_taxonomy": bool(targets)}
    return TemplateResponse(request, "curation/map_labels.html", context)


def _report(request: HttpRequest, done: Mapped) -> None:
    message = _("Queries relabelled: %(count)d. Classify again, so that it learns from them.")
    messages.success(request, message % {"count": done.relabelled})
    if done.left_alone:
        message = _(
            "Queries that keep their label, because people have labelled or worked on them: "
            "%(count)d. Change each on its own page."
        )
        messages.warning(request, message % {"count": done.left_alone})
