"""The pages for a project's model replies and its prompts."""

from typing import NamedTuple

from django import forms
from django.contrib import messages
from django.db.models import Count, Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from benchwright.access import Actor
from benchwright.jobs.remedy import remedy_job
from benchwright.models import Project
from benchwright.text import storable
from benchwright.ui.forms import TextArea
from benchwright.ui.pages import cleaned, go_back, paginate, posted, project_page, refusals_on
from curation.inference import prompts
from curation.inference.prompts import set_prompt
from curation.inference.remedies import raise_limit
from curation.inference.spending import spent_on
from curation.models import Answer

# By a reply's purpose, the page that can retry it. For the other purposes it is "difficulty".
_RETRY_PAGES = {"screen": "screen", "draft": "draft", "criteria": "draft", "claims": "checks"}


class _FailureGroup(NamedTuple):
    # Unsaved, with only the model, purpose and status that the group shares.
    example: Answer
    size: int
    retry_page: str
    last_job: int | None


class PromptForm(forms.Form):
    text = TextArea(label=_("Text"), rows=24)
    version = forms.IntegerField(widget=forms.HiddenInput)


@project_page()
def replies_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    failures = project.answers.incomplete()
    names = ("model", "purpose", "status")
    counts = failures.order_by(*names).values(*names).annotate(count=Count("pk"), last=Max("job"))
    groups = [
        _FailureGroup(
            example=Answer(**{name: row[name] for name in names}),
            size=row["count"],
            retry_page=_RETRY_PAGES.get(row["purpose"], "difficulty"),
            last_job=row["last"],
        )
        for row in counts
    ]
    chosen = {name: storable(request.GET[name]) for name in names if request.GET.get(name)}
    context = {
        "spends": spent_on(project.answers.all()),
        "groups": groups,
        "page": paginate(request, failures.filter(**chosen).select_related("query__revision")),
    }
    return TemplateResponse(request, "curation/replies.html", context)


@project_page()
def prompts_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    rows = [
        (prompt, prompts.LABELS[name], prompt.text == prompts.shipped_for(project, name))
        for name, prompt in prompts.prompts_of(project).items()
    ]
    return TemplateResponse(request, "curation/prompts.html", {"rows": rows})


@project_page()
def prompt_page(request: HttpRequest, actor: Actor, project: Project, prompt: str) -> HttpResponse:
    current = prompts.find_prompt(project, prompt)
    form = PromptForm(initial={"text": current.text, "version": current.version}, **posted(request))
    if "reset" in request.POST or form.is_valid():
        with refusals_on(form):
            changes = {"text": None} if "reset" in request.POST else form.cleaned_data
            set_prompt(actor, project, prompt, **changes)
            messages.success(request, _("Saved."))
            return redirect("prompt", project.slug, prompt)
        # The person has been told of the newer version, and may now save over it.
        form.data = {**request.POST.dict(), "version": current.version}
    fields = prompts.fields_of(prompt)
    context = {
        "form": form,
        "prompt": current,
        "label": prompts.LABELS[prompt],
        "changed": current.text != prompts.shipped_for(project, prompt),
        "fields": [] if prompt == prompts.RUBRIC else [*fields.required, *fields.optional],
        "versions": project.prompts.filter(name=prompt).select_related("author").reverse(),
    }
    return TemplateResponse(request, "curation/prompt.html", context)


class RemedyForm(forms.Form):
    budget = forms.FloatField(required=False, min_value=0)
    model = forms.CharField(required=False)
    setting = forms.CharField(required=False)


@require_POST
@project_page()
def remedy(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    """One of the buttons under a job whose calls failed. With no field, it retries them."""
    job = get_object_or_404(project.jobs, pk=id)
    fields = cleaned(RemedyForm(request.POST))
    if fields["budget"] is not None:
        remedy_job(actor, job, budget=fields["budget"])
    elif fields["setting"]:
        raise_limit(actor, job, fields["model"], fields["setting"])
    else:
        remedy_job(actor, job, retry=True)
    return go_back(request)
