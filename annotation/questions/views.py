from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from annotation.checks.inspector import Inspector
from annotation.models import Policy
from annotation.questions.actions import check_question, write_question, written_by
from annotation.tasks.forms import CheckedForm
from benchwright.access import Actor
from benchwright.models import Project, Role
from benchwright.ui.pages import paginate, posted, project_page, refusals_on
from curation.queries.categories import category_names


@project_page(Role.ANNOTATOR)
def questions(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    form = CheckedForm(**posted(request))
    valid = form.is_valid()
    if "live" in request.GET:
        return TemplateResponse(request, "annotation/live.html", _checked(project, form))
    if valid:
        with refusals_on(form):
            query = write_question(actor, project, **form.cleaned_data)
            messages.success(request, _("Added as #%(id)d.") % {"id": query.pk})
            if query.redacted:
                message = _("Personal data in it was replaced: %(kinds)s.")
                messages.warning(request, message % {"kinds": ", ".join(query.redacted)})
            return redirect("questions", project.slug)
    context = {
        "form": form,
        **_checked(project, form),
        "categories": category_names(project),
        "guidelines": Policy.of(project).guidelines,
        "state": {"key": f"{actor.person.pk} {project.pk} question", "version": 0},
        "page": paginate(request, written_by(actor, project)),
    }
    return TemplateResponse(request, "annotation/questions.html", context)


def _checked(project: Project, form: CheckedForm) -> dict[str, Any]:
    typed, inspector = getattr(form, "cleaned_data", {}), Inspector(project)
    shown = {"reference": typed.get("reference", ""), "dismiss": typed.get("dismiss")}
    return {**shown, "alerts": inspector.alerts(check_question(inspector, typed))}
