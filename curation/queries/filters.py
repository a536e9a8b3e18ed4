"""Filtering, searching and sorting the list of queries, on the page and in the API."""

from collections.abc import Iterable
from typing import Any

import django_filters as filters
from django import forms
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils.translation import gettext_lazy as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field

from benchwright.chunks import MAX_COUNT
from benchwright.errors import Refused
from curation.models import (
    Basis,
    Finding,
    HistoryEntry,
    Origin,
    Query,
    Reason,
    Revision,
    Stage,
    StoredMessage,
)
from curation.models.findings import ATTACHMENT_MISSING, OVERLAP, SUSPECT_REFERENCE
from curation.models.queries import (
    AGAINST_DRAFT,
    LANGUAGE_NAMES,
    NOT_DISTINCT,
    PASSED_OVER,
    UNROUTED,
)
from curation.queries import slices

_MERGED = Query.objects.filter(duplicate_of=OuterRef("pk")).order_by().values("duplicate_of")
# The query itself, and those that were merged into it.
COPIES = Coalesce(Subquery(_MERGED.annotate(count=Count("pk")).values("count")), 0) + 1
# A query's score outlasts its draft, so what counts is the revision that it had at the time.
_LATER = Revision.objects.filter(
    query=OuterRef("query"),
    number__gt=OuterRef("number"),
    created_at__lte=OuterRef(OuterRef("difficulty_run__created_at")),
)
_DRAFT_AT_SCORING = Revision.objects.filter(
    ~Exists(_LATER),
    query=OuterRef("pk"),
    reference_origin=Origin.MODEL,
    created_at__lte=OuterRef("difficulty_run__created_at"),
)
SCORED_AGAINST_DRAFT = Q(Exists(_DRAFT_AT_SCORING), difficulty_basis=Basis.REFERENCE)
# The flag stays until a curator dismisses it.
_UNDECIDED = Finding.objects.filter(name=ATTACHMENT_MISSING, dismissed_at=None)
LACKS_ATTACHMENT = Q(pk__in=_UNDECIDED.values("query"))
# Each is a label and a condition.
STATES = {
    "kept": (_("Kept"), Q(dropped="")),
    "dropped": (_("Dropped"), ~Q(dropped="")),
    "distinct": (_("Distinct"), ~Q(dropped__in=NOT_DISTINCT)),
    "routed": (_("Routed"), Q(dropped="") & ~Q(stage__in=UNROUTED)),
    "scoreless": (_("Kept, with no score"), Q(dropped="", difficulty=None)),
    "real": (_("From a log"), Q(written=False)),
    "written": (_("Written by a member"), Q(written=True)),
    "redacted": (_("Redacted"), ~Q(redacted=[])),
    "flagged": (_("Flagged"), Q(pk__in=Finding.objects.open().values("query"))),
    "attachment": (
        _("Held back for an attachment"),
        Q(dropped="", stage__in=UNROUTED) & LACKS_ATTACHMENT,
    ),
    "conversation": (_("With a history"), Q(revision__stored_history__isnull=False)),
    "overlap": (
        _("Also in another file"),
        Q(pk__in=Finding.objects.filter(name=OVERLAP).open().values("query")),
    ),
    "suspect": (
        _("Suspect reference"),
        Q(dropped="", pk__in=Finding.objects.filter(name=SUSPECT_REFERENCE).open().values("query")),
    ),
    "drafted": (
        _("Drafted by a model"),
        Q(dropped="")
        & (Q(revision__reference_origin=Origin.MODEL) | Q(revision__criteria_origin=Origin.MODEL)),
    ),
    "unanswered": (
        _("Kept, with no reference"),
        Q(dropped="", revision__reference_origin="", revision__criteria_origin=""),
    ),
    "uncompared": (_("Not compared yet"), Q(dropped__in=["", *PASSED_OVER], compared=False)),
    "guessed": (
        _("Labelled by the classifier"),
        Q(dropped="", revision__category_origin=Origin.MODEL),
    ),
}
# Each is a label and a sort key.
_ORDERS = {
    "hardest": (_("Hardest first"), F("difficulty").desc(nulls_last=True)),
    "easiest": (_("Easiest first"), F("difficulty").asc(nulls_last=True)),
    "separating": (_("Most separating first"), F("separation").desc(nulls_last=True)),
    "asked": (_("Most asked first"), COPIES.desc()),
    "unsure": (
        _("Least sure category first"),
        F("revision__category_confidence").asc(nulls_last=True),
    ),
}


_DATE = forms.DateInput({"type": "date"})


def with_copies(queries: QuerySet[Query]) -> QuerySet[Query]:
    return queries.annotate(copies=COPIES)


def scored_against_draft(queries: Iterable[Query]) -> set[int]:
    """The ids of those whose difficulty was measured against a reference that a model wrote."""
    ids = [query.pk for query in queries]
    return set(Query.objects.filter(SCORED_AGAINST_DRAFT, pk__in=ids).values_list("pk", flat=True))


def has_words(text: str, path: str = "") -> Q:
    """Each word anywhere in the question, history or reference, or the whole as the file's id."""
    found = Q()
    for word in text.split()[:20]:
        in_question = Q((f"{path}revision__question__icontains", word))
        in_reference = Q((f"{path}revision__reference__icontains", word))
        messages = StoredMessage.objects.filter(content__icontains=word)
        histories = HistoryEntry.objects.filter(message__in=messages).values("history")
        in_history = Q((f"{path}revision__stored_history__in", histories))
        found &= in_question | in_reference | in_history
    return found | Q((f"{path}source_id", text))


class _IdFilter(filters.Filter):
    field_class = forms.IntegerField


class _ConditionsField(forms.Field):
    """A parameter that can be repeated, each time with KEY=VALUE."""

    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[str]:
        conditions = [each for each in value or [] if each.strip()]
        try:
            slices.where(conditions)
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None
        return conditions


@extend_schema_field(OpenApiTypes.STR)
class _ConditionsFilter(filters.Filter):
    field_class = _ConditionsField

    def filter(self, queries: QuerySet[Query], conditions: list[str]) -> QuerySet[Query]:
        return queries.filter(slices.where(conditions or []))


class QueryFilter(filters.FilterSet):
    q = filters.CharFilter(label=_("Search"), method="search", max_length=1000)
    state = filters.ChoiceFilter(
        label=_("State"),
        choices=[(name, label) for name, (label, _condition) in STATES.items()],
        method="in_state",
        empty_label=_("Any"),
    )
    stage = filters.ChoiceFilter(label=_("Stage"), choices=Stage.choices, empty_label=_("Any"))
    dropped = filters.ChoiceFilter(
        label=_("Dropped as"), choices=Reason.choices, empty_label=_("Any")
    )
    category = filters.CharFilter("revision__category", label=_("Category"))
    uncategorised = filters.BooleanFilter(label=_("Uncategorised"), method="without_category")
    basis = filters.ChoiceFilter(
        "difficulty_basis", label=_("Scored by"), choices=Basis.choices, empty_label=_("Any")
    )
    against_draft = filters.BooleanFilter(label=AGAINST_DRAFT, method="scored_by_draft")
    source = _IdFilter("source_file", label=_("File"), min_value=1, max_value=MAX_COUNT)
    topic = _IdFilter("placings__topic", label=_("Topic"), min_value=1, max_value=MAX_COUNT)
    duplicate_of = _IdFilter(label=_("Merged into"), min_value=1, max_value=MAX_COUNT)
    language = filters.ChoiceFilter(
        label=_("Language"), choices=list(LANGUAGE_NAMES.items()), empty_label=_("Any")
    )
    where = _ConditionsFilter(
        label=_("Metadata"), help_text="KEY=VALUE, such as feedback=down. It can be repeated."
    )
    since = filters.DateFilter("asked_at", "date__gte", label=_("Asked on or after"), widget=_DATE)
    until = filters.DateFilter("asked_at", "date__lte", label=_("Asked on or before"), widget=_DATE)
    order = filters.ChoiceFilter(
        label=_("Order"),
        choices=[(name, label) for name, (label, _key) in _ORDERS.items()],
        method="in_order",
        empty_label=_("As read"),
    )

    def search(self, queries: QuerySet[Query], name: str, text: str) -> QuerySet[Query]:
        return queries.filter(has_words(text))

    def in_state(self, queries: QuerySet[Query], name: str, state: str) -> QuerySet[Query]:
        _label, condition = STATES[state]
        return queries.filter(condition)

    def without_category(self, queries: QuerySet[Query], name: str, value: bool) -> QuerySet[Query]:
        blank = Q(revision__category="")
        return queries.filter(blank if value else ~blank)

    def scored_by_draft(self, queries: QuerySet[Query], name: str, value: bool) -> QuerySet[Query]:
        return queries.filter(SCORED_AGAINST_DRAFT if value else ~SCORED_AGAINST_DRAFT)

    def in_order(self, queries: QuerySet[Query], name: str, order: str) -> QuerySet[Query]:
        _label, key = _ORDERS[order]
        return queries.order_by(key, "pk")
