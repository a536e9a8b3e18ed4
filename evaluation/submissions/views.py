from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor, role_in
from benchwright.models import Project, Role
from benchwright.ui.forms import offer
from benchwright.ui.pages import paginate, posted, project_page, refusals_on
from curation.inference.judges.choosing import working_judges
from curation.sources.options import EncodingForm, UploadForm
from evaluation.leaderboard.accuracy import accuracy_tables
from evaluation.leaderboard.views import dimension_names
from evaluation.models import SubmissionRules
from evaluation.runs.actions import active_versions
from evaluation.submissions import actions
from evaluation.submissions.reports import report, summary
from exports.releases.lineage import find_release


class SubmitForm(EncodingForm, UploadForm):
    version = forms.ChoiceField(label=_("Version"))
    model = forms.CharField(
        label=_("Model"), required=False, help_text=_("If left empty, the file's model_id.")
    )
    field_order = ["uploads", "version", "model"]


class RulesForm(forms.ModelForm):  # type: ignore[type-arg]
    judge = forms.ChoiceField(label=_("Judge"))

    class Meta:
        model = SubmissionRules
        fields = actions.RULES


@project_page(Role.ANNOTATOR)
def submissions(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    form = SubmitForm(**posted(request))
    versions = active_versions(project)
    offer(form, "version", zip(versions, versions, strict=True))
    if form.is_valid():
        with refusals_on(form):
            submission = actions.submit(actor, project, **form.cleaned_data)
            return redirect("submission", project.slug, submission.pk)
    page = paginate(request, actions.submissions_for(actor, project))
    context = {
        "form": form,
        "versions": versions,
        "page": page,
        "rules": SubmissionRules.of(project),
        "curator": role_in(actor, project) == Role.CURATOR,
    }
    return TemplateResponse(request, "evaluation/submissions.html", context)


@project_page(Role.ANNOTATOR)
def submission(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    row = actions.find_submission(actor, project, id)
    context: dict[str, Any] = {"submission": row, "report": summary(actor, row)}
    if row.run:
        found = report(actor, row)
        scores = found["scores"]
        assert scores
        context.update(report=found, page=paginate(request, found["answers"], 20))
        context["dimensions"] = dimension_names(row.release, [scores])
        context["accuracy_tables"] = accuracy_tables([scores])
    return TemplateResponse(request, "evaluation/submission.html", context)


@project_page()
def rules(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    form = RulesForm(instance=SubmissionRules.of(project), **posted(request))
    offer(form, "judge", ((name, name) for name in working_judges(project)))
    if form.is_valid():
        with refusals_on(form):
            actions.set_rules(actor, project, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect("submissions", project.slug)
    return TemplateResponse(request, "evaluation/submission_rules.html", {"form": form})


@project_page(Role.ANNOTATOR)
def questions(request: HttpRequest, actor: Actor, project: Project, version: str) -> HttpResponse:
    return actions.download_questions(actor, find_release(project, version))
