"""A query as `queries` and the API show it."""

from typing import Any, ClassVar

from django.db.models import Prefetch, QuerySet
from rest_framework import serializers

from benchwright.api.fields import VerbatimField, refuse_unknown
from benchwright.items.criteria import read_points
from benchwright.items.history import ROLES
from curation.doubt.doubts import Doubt, doubts_of
from curation.models import Finding, Pair, Query
from curation.models.histories import prefetch_histories
from curation.models.queries import KIND_NAMES
from curation.queries.filters import with_copies


class EvidenceSerializer(serializers.Serializer[None]):
    url = serializers.CharField(default="", allow_blank=True)
    quote = VerbatimField(default="")

    def to_internal_value(self, data: Any) -> Any:
        evidence = super().to_internal_value(data)
        # With neither key, it would pass for an empty row and be lost.
        if not any(evidence.values()):
            refuse_unknown(data, self.fields)
        return evidence


class MessageSerializer(serializers.Serializer[None]):
    role = serializers.ChoiceField(ROLES)
    content = VerbatimField()


class PointsField(serializers.FloatField):
    """Whole points stay whole."""

    def to_internal_value(self, data: Any) -> float:
        return read_points(super().to_internal_value(data))

    def to_representation(self, value: float) -> Any:
        return value


class CriterionSerializer(serializers.Serializer[None]):
    text = VerbatimField()
    points = PointsField(default=1, help_text="Negative for a fault.")


class ItemContentSerializer(serializers.Serializer[None]):
    # The fields of `ItemContent`, as they are written. One that is left out stays as it is.

    history = MessageSerializer(
        many=True, required=False, help_text="The messages before the question, the oldest first."
    )
    question = VerbatimField(required=False)
    reference = VerbatimField(required=False)
    criteria = CriterionSerializer(many=True, required=False, help_text="Of an open item.")
    evidences = EvidenceSerializer(many=True, required=False)
    category = serializers.CharField(required=False, allow_blank=True)
    subcategory = serializers.CharField(required=False, allow_blank=True)
    kind = serializers.ChoiceField(KIND_NAMES, required=False)
    payload = serializers.DictField(required=False, help_text="All of the fields of its kind.")


class ShowsContent(serializers.Serializer[Any]):
    # Adds the fields of `ItemContent` to a reply, but for those that it declares itself.

    # The path from the instance to the content.
    content_source: ClassVar[str]

    def get_fields(self) -> dict[str, Any]:
        own = super().get_fields()
        content = ItemContentSerializer().get_fields()
        for name, field in content.items():
            field.source = f"{self.content_source}.{name}"
            field.required = True
        ids = {name: field for name, field in own.items() if name.endswith("id")}
        return ids | content | own


class _QueryListSerializer(serializers.ListSerializer[Any]):
    def to_representation(self, data: Any) -> Any:
        queries = list(data)
        prefetch_histories(query.current for query in queries)
        if queries:
            assert isinstance(self.child, QuerySerializer)
            self.child.doubts = doubts_of(queries[0].project, [query.pk for query in queries])
        return super().to_representation(queries)


class QuerySerializer(ShowsContent, serializers.ModelSerializer[Query]):
    content_source = "revision"
    # A list looks them up at once.
    doubts: dict[int, Doubt] | None = None

    reference_origin = serializers.SerializerMethodField(help_text="file, model (a draft), person.")
    criteria_origin = serializers.SerializerMethodField(help_text="The same, of its criteria.")
    revision = serializers.IntegerField(source="revision.number")
    dropped = serializers.SerializerMethodField()
    difficulty_basis = serializers.SerializerMethodField()
    similar_to = serializers.SerializerMethodField()
    copies = serializers.SerializerMethodField(help_text="Itself, and those merged into it.")
    flags = serializers.SerializerMethodField()
    doubt = serializers.SerializerMethodField(
        help_text="Of its reference, from 0 to 1. Null until a panel or the checks have seen it."
    )

    class Meta:
        model = Query
        list_serializer_class = _QueryListSerializer
        fields = [
            *("id", "source_id", "reference_origin", "criteria_origin"),
            *("revision", "stage", "dropped", "duplicate_of", "similar_to", "copies"),
            *("difficulty", "separation", "difficulty_basis", "difficulty_answers"),
            *("doubt", "flags"),
            *("written", "language", "redacted", "metadata", "asked_at"),
        ]

    def get_reference_origin(self, query: Query) -> str | None:
        return query.current.reference_origin or None

    def get_criteria_origin(self, query: Query) -> str | None:
        return query.current.criteria_origin or None

    def get_dropped(self, query: Query) -> str | None:
        return query.dropped or None

    def get_difficulty_basis(self, query: Query) -> str | None:
        return query.difficulty_basis or None

    def get_doubt(self, query: Query) -> float | None:
        doubts = self.doubts
        if doubts is None:
            doubts = doubts_of(query.project, [query.pk])
        return doubts[query.pk].value if query.pk in doubts else None

    def get_similar_to(self, query: Query) -> list[int]:
        own = getattr(query, "pending", None)
        if own is None:
            own = query.pairs.pending()
        others = getattr(query, "pending_as_match", None)
        if others is None:
            others = query.pairs_as_match.pending()
        return sorted([*(pair.match_id for pair in own), *(pair.query_id for pair in others)])

    def get_copies(self, query: Query) -> int:
        return getattr(query, "copies", None) or query.duplicates.count() + 1

    def get_flags(self, query: Query) -> list[str]:
        found = getattr(query, "open_findings", None)
        findings = Finding.objects.filter(query=query).open() if found is None else found
        return sorted({finding.name for finding in findings})


def with_relations(queries: QuerySet[Query]) -> QuerySet[Query]:
    """So that a list of any length takes the same few statements."""
    return (
        with_copies(queries)
        .select_related("revision")
        .prefetch_related(
            Prefetch("pairs", Pair.objects.pending(), to_attr="pending"),
            Prefetch("pairs_as_match", Pair.objects.pending(), to_attr="pending_as_match"),
            Prefetch("findings", Finding.objects.open(), to_attr="open_findings"),
        )
    )
