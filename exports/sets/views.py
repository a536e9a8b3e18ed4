"""The pages of sets, and of the project's settings for approving and publishing them."""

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
from benchwright.ui.forms import TextArea
from benchwright.ui.pages import cleaned, go_back, paginate, posted, project_page, refusals_on
from exports.diff.views import change_counts, diff_page
from exports.models import Publishing
from exports.models.publishing import CARD_LANGUAGES
from exports.releases.lineage import last_release
from exports.sets import actions
from exports.sets.approval import ApprovalStatus
from exports.sets.balance import balance_of
from exports.sets.checklist import LABELS
from exports.sets.contents import changes_in
from exports.sets.coverage import coverage_of
from exports.sets.forms import ItemsForm, ReviewForm, SetForm, SplitsForm, VersionForm, WaiverForm
from exports.sets.publishing import MAX_APPROVERS, set_publishing
from exports.sets.recipe import verified_queries
from exports.sets.releasing import cut_release
from exports.sets.retiring import REASONS
from exports.sets.reviewing import review_set, waive


@project_page()
def sets(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    form = SetForm(project, **posted(request))
    form.initial["from_release"] = request.GET.get("from_release", "")
    if form.is_valid():
        with refusals_on(form):
            question_set = actions.create_set(actor, project, **form.options())
            return redirect("set", project.slug, question_set.pk)
    rows = project.sets.annotate(size=Count("queries")).order_by("-pk").prefetch_related("releases")
    context = {
        "form": form,
        "page": paginate(request, rows),
        "verified": verified_queries(project).count(),
    }
    return TemplateResponse(request, "exports/sets.html", context)


@project_page()
def set_page(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    question_set = get_object_or_404(project.sets, pk=id)
    releasing = "version" in request.POST
    version_form = VersionForm(**(posted(request) if releasing else {}))
    review_form = ReviewForm(**({} if releasing else posted(request)))
    if version_form.is_valid():
        with refusals_on(version_form):
            release = cut_release(actor, question_set, **version_form.cleaned_data)
            return redirect("release", project.slug, release.version)
    if review_form.is_valid():
        with refusals_on(review_form):
            review_set(actor, question_set, **review_form.cleaned_data)
            return redirect("set", project.slug, id)
    # The hash is read first: an edit that lands between the reads then fails the approval.
    status = ApprovalStatus(question_set)
    last = last_release(project)
    page = paginate(request, question_set.queries.select_related("revision"))
    context = {
        "set": question_set,
        "status": status,
        "version_form": version_form,
        "review_form": review_form,
        "splits_form": SplitsForm(initial=vars(question_set)),
        "balance": balance_of(status),
        "coverage": coverage_of(question_set),
        "to_retire": _with_labels(actions.proposed_retirement(question_set).retired),
        "retired": _with_labels(question_set.retired),
        "last": last,
        "change_counts": last and change_counts(changes_in(question_set, last)),
        "page": page,
        "rows": [(query, status.splits.get(query.pk)) for query in page],
    }
    return TemplateResponse(request, "exports/set.html", context)


def _with_labels(by_reason: dict[str, list[int]]) -> list[tuple[str, list[int]]]:
    return [(str(REASONS[reason]), ids) for reason, ids in by_reason.items()]


@require_POST
@project_page()
def retire(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    actions.retire_from_set(actor, get_object_or_404(project.sets, pk=id))
    return redirect("set", project.slug, id)


@require_POST
@project_page()
def waiver(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    waive(actor, get_object_or_404(project.sets, pk=id), **cleaned(WaiverForm(request.POST)))
    return redirect("set", project.slug, id)


@require_POST
@project_page()
def split(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    question_set = get_object_or_404(project.sets, pk=id)
    actions.split_set(actor, question_set, **cleaned(SplitsForm(request.POST)))
    return redirect("set", project.slug, id)


@require_POST
@project_page()
def change_items(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    question_set = get_object_or_404(project.sets, pk=id)
    change = actions.remove_from_set if "remove" in request.POST else actions.add_to_set
    change(actor, question_set, cleaned(ItemsForm(request.POST))["ids"])
    messages.success(
        request, _("Items in the set: %(count)d.") % {"count": question_set.queries.count()}
    )
    return go_back(request)


@project_page()
def delete(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    question_set = get_object_or_404(project.sets, pk=id)
    if request.method != "POST":
        return TemplateResponse(request, "exports/delete_set.html", {"set": question_set})
    actions.delete_set(actor, question_set)
    return redirect("sets", project.slug)


@project_page()
def set_diff(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    question_set = get_object_or_404(project.sets, pk=id)
    last = last_release(project)
    diff = changes_in(question_set, last)
    return diff_page(request, diff, old=last.version if last else "—", set=question_set)


class PublishingForm(forms.Form):
    approvers = forms.IntegerField(
        label=_("Approvers of a set"), min_value=1, max_value=MAX_APPROVERS
    )
    required = forms.MultipleChoiceField(
        label=_("Must be clear or waived before approval"),
        choices=list(LABELS.items()),
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text=_("The data card lists the others too, if they are open."),
    )
    description = TextArea(
        label=_("Description"),
        required=False,
        help_text=_("What it tests, and where its questions came from. Markdown works here."),
    )
    licence = forms.CharField(
        label=_("Licence"), required=False, widget=forms.TextInput({"placeholder": "CC-BY-4.0"})
    )
    creator = forms.CharField(label=_("Made by"), required=False)
    url = forms.CharField(label=_("URL"), required=False)
    card_language = forms.TypedChoiceField(
        label=_("Language of the data card"),
        choices=list(CARD_LANGUAGES.items()),
        required=False,
        empty_value="en",
    )
    name_people = forms.BooleanField(
        label=_("Name those who wrote, verified and approved it"), required=False
    )
    metadata = TextArea(
        label=_("Metadata that is released"),
        rows=2,
        required=False,
        help_text=_(
            "The log's own keys, one to a line. Their values become public with the items."
        ),
    )

    def clean_metadata(self) -> list[str]:
        return [line.strip() for line in self.cleaned_data["metadata"].split("\n") if line.strip()]


@project_page()
def publishing_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    publishing = Publishing.of(project)
    initial = {**vars(publishing), "metadata": "\n".join(publishing.metadata)}
    form = PublishingForm(initial=initial, **posted(request))
    if form.is_valid():
        with refusals_on(form):
            set_publishing(actor, project, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect("publishing", project.slug)
    return TemplateResponse(request, "exports/publishing.html", {"form": form})
