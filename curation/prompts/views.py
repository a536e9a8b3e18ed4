from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.ui.forms import TextArea
from benchwright.ui.pages import posted, project_page, refusals_on
from curation.prompts import library
from curation.prompts.actions import set_prompt


class PromptForm(forms.Form):
    text = TextArea(label=_("Text"), rows=24)
    version = forms.IntegerField(widget=forms.HiddenInput)


@project_page()
def prompts_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    rows = [
        (prompt, library.LABELS[name], prompt.text == library.shipped(name))
        for name, prompt in library.prompts_of(project).items()
    ]
    return TemplateResponse(request, "curation/prompts.html", {"rows": rows})


@project_page()
def prompt_page(request: HttpRequest, actor: Actor, project: Project, prompt: str) -> HttpResponse:
    current = library.find_prompt(project, prompt)
    form = PromptForm(initial={"text": current.text, "version": current.version}, **posted(request))
    if "reset" in request.POST or form.is_valid():
        with refusals_on(form):
            changes = {"text": None} if "reset" in request.POST else form.cleaned_data
            set_prompt(actor, project, prompt, **changes)
            messages.success(request, _("Saved."))
            return redirect("prompt", project.slug, prompt)
        # Told of the other version, which is listed below, the person may now save over it.
        form.data = {**request.POST.dict(), "version": current.version}
    fields = library.fields_of(prompt)
    context = {
        "form": form,
        "prompt": current,
        "label": library.LABELS[prompt],
        "changed": current.text != library.shipped(prompt),
        "fields": [] if prompt == library.RUBRIC else [*fields.required, *fields.optional],
        "versions": project.prompts.filter(name=prompt).select_related("author").reverse(),
    }
    return TemplateResponse(request, "curation/prompt.html", context)
