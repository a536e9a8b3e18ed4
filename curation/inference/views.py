from django import forms
from django.contrib import messages
from django.db.models import Count, Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.text import storable
from benchwright.ui.forms import TextArea
from benchwright.ui.pages import paginate, posted, project_page, refusals_on
from curation.inference import prompts
from curation.inference.prompts import set_prompt
from curation.inference.spending import spent_on
from curation.models import Answer

_STAGES = {"screen": "screen", "draft": "draft", "claims": "checks"}


@project_page()
def replies_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    failures = project.answers.incomplete()
    names = ("model", "purpose", "status")
    counts = failures.order_by(*names).values(*names).annotate(count=Count("pk"), last=Max("job"))
    groups = [
        (
            Answer(**{name: row[name] for name in names}),
            row["count"],
            _STAGES.get(row["purpose"], "difficulty"),
            row["last"] or "",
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


class PromptForm(forms.Form):
    text = TextArea(label=_("Text"), rows=24)
    version = forms.IntegerField(widget=forms.HiddenInput)


@project_page()
def prompts_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    rows = [
        (prompt, prompts.LABELS[name], prompt.text == prompts.shipped(name))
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
        # Told of the other version, which is listed below, the person may now save over it.
        form.data = {**request.POST.dict(), "version": current.version}
    fields = prompts.fields_of(prompt)
    context = {
        "form": form,
        "prompt": current,
        "label": prompts.LABELS[prompt],
        "changed": current.text != prompts.shipped(prompt),
        "fields": [] if prompt == prompts.RUBRIC else [*fields.required, *fields.optional],
        "versions": project.prompts.filter(name=prompt).select_related("author").reverse(),
    }
    return TemplateResponse(request, "curation/prompt.html", context)
