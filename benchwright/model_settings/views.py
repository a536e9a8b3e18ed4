import os

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from benchwright.access import require_admin
from benchwright.model_settings import actions
from benchwright.model_settings.forms import LanguageModelForm
from benchwright.models import LanguageModel
from benchwright.text import opening
from benchwright.ui.pages import actor_of, ask_to_confirm, go_back, next_page, posted, refusals_on


def models(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    require_admin(actor)
    local = "local" in request.GET or "local" in request.POST
    form = LanguageModelForm(local=local, **posted(request))
    if form.is_valid():
        with refusals_on(form):
            actions.add_model(actor, **form.cleaned_data)
            return redirect(request.get_full_path())
    form.forget_secrets()
    rows = [(model, bool(os.environ.get(model.key_env))) for model in LanguageModel.objects.all()]
    context = {"form": form, "local": local, "rows": rows, "next_page": next_page(request)}
    return render(request, "benchwright/models.html", context)


def edit(request: HttpRequest, name: str) -> HttpResponse:
    actor = actor_of(request)
    require_admin(actor)
    model = actions.find_model(name)
    form = LanguageModelForm(local=bool(model.local), model=model, **posted(request))
    if form.is_valid():
        with refusals_on(form):
            actions.edit_model(actor, name, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return HttpResponseRedirect(next_page(request) or reverse("models"))
    form.forget_secrets()
    return render(request, "benchwright/model.html", {"form": form, "model": model})


@require_POST
def test(request: HttpRequest, name: str) -> HttpResponse:
    call = actions.try_model(actor_of(request), name)
    message = _("%(name)s answered in %(seconds)s s: %(answer)s")
    messages.success(request, message % (vars(call) | {"answer": opening(call.answer, 200)}))
    return go_back(request)


def remove(request: HttpRequest, name: str) -> HttpResponse:
    actor = actor_of(request)
    require_admin(actor)
    if request.method != "POST":
        return ask_to_confirm(
            request,
            verb=_("Remove"),
            subject=actions.find_model(name).name,
            consequence=_(
                "Its settings are deleted, and no project can call it. Its answers and ratings "
                "stay."
            ),
            back=reverse("model", args=[name]),
        )
    actions.remove_model(actor, name)
    return redirect("models")
