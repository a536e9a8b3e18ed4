from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.ui.forms import CountField
from benchwright.ui.pages import cleaned, go_back, paginate, posted, project_page, refusals_on
from exports.releases.actions import cut_release
from exports.sets import actions
from exports.sets.standing import standing_of


class SetForm(forms.Form):
    name = forms.CharField(label=_("Name"))
    size = CountField(
        label=_("At most"),
        help_text=_("The hardest, taking the categories in turn. All if left empty."),
    )


class ItemForm(forms.Form):
    query = forms.IntegerField()


class ReleaseForm(forms.Form):
    version = forms.CharField(label=_("Version"), widget=forms.TextInput({"placeholder": "1.0"}))


@project_page()
def sets(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    form = SetForm(**posted(request))
    if form.is_valid():
        with refusals_on(form):
            created = actions.create_set(actor, project, **form.cleaned_data)
            return redirect("set", project.slug, created.pk)
    page = paginate(request, project.sets.prefetch_related("releases"))
    context = {
        "form": form,
        "page": page,
        "rows": [(question_set, standing_of(question_set)) for question_set in page],
        "verified": actions.verified_queries(project).count(),
    }
    return TemplateResponse(request, "exports/sets.html", context)


@project_page()
def set_page(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    question_set = get_object_or_404(project.sets, pk=id)
    form = ReleaseForm(**posted(request))
    if form.is_valid():
        with refusals_on(form):
            release = cut_release(actor, question_set, **form.cleaned_data)
            return redirect("release", project.slug, release.version)
    # The hash is read first: an edit that lands between the two reads then fails the approval.
    standing, queries = standing_of(question_set), question_set.queries
    balance = queries.values_list("revision__category").annotate(size=Count("pk"))
    context = {
        "set": question_set,
        "standing": standing,
        "form": form,
        "undecided": actions.undecided_pairs(question_set),
        "balance": balance.order_by("-size", "revision__category"),
        "page": paginate(request, queries.select_related("revision")),
    }
    return TemplateResponse(request, "exports/set.html", context)


@require_POST
@project_page()
def approve(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    question_set = get_object_or_404(project.sets, pk=id)
    actions.approve_set(actor, question_set, request.POST.get("content_hash", ""))
    return redirect("set", project.slug, id)


@require_POST
@project_page()
def remove(
    request: HttpRequest, actor: Actor, project: Project, id: int, query: int
) -> HttpResponse:
    actions.remove_from_set(actor, get_object_or_404(project.sets, pk=id), query)
    messages.success(request, _("Query %(id)d is out of the set.") % {"id": query})
    return go_back(request)


@require_POST
@project_page()
def add(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    question_set = get_object_or_404(project.sets, pk=id)
    actions.add_to_set(actor, question_set, cleaned(ItemForm(request.POST))["query"])
    return go_back(request)
