from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from benchwright.access import require_admin
from benchwright.llm import actions
from benchwright.models import LanguageModel
from benchwright.ui.pages import actor_of, posted, refusals_on


class LanguageModelForm(forms.Form):
    name = forms.CharField(label=_("Name"))
    local = forms.CharField(
        label=_("Hugging Face id or folder"), help_text=_("For example, google/flan-t5-base.")
    )
    max_tokens = forms.IntegerField(
        label=_("Output cap, in tokens"), initial=actions.DEFAULT_MAX_TOKENS
    )


def models(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    require_admin(actor)
    form = LanguageModelForm(**posted(request))
    if form.is_valid():
        with refusals_on(form):
            actions.add_model(actor, **form.cleaned_data)
            return redirect("models")
    context = {"form": form, "models": LanguageModel.objects.all()}
    return render(request, "benchwright/models.html", context)


@require_POST
def remove(request: HttpRequest, name: str) -> HttpResponse:
    actions.remove_model(actor_of(request), name)
    return redirect("models")
