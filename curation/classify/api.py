from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.schema import schema_of
from benchwright.api.views import ApiView, ListView
from benchwright.models import Role
from curation.classify import editing, labelling, mapping
from curation.classify.suggesting import Target
from curation.classify.taxonomy import TaxonomySerializer, dump_taxonomy
from curation.models import Query
from curation.queries.actions import find_queries
from curation.queries.api import SelectionSerializer
from curation.queries.serializers import QuerySerializer, with_relations


class _PlaceSerializer(serializers.Serializer[None]):
    category = serializers.CharField()
    subcategory = serializers.CharField(default="", allow_blank=True)


class LabelSerializer(_PlaceSerializer):
    create = serializers.BooleanField(  # type: ignore[assignment]
        default=False, help_text="Add the category, if the taxonomy lacks it."
    )


class LabelSelectionSerializer(SelectionSerializer, LabelSerializer):
    pass


class RenameSerializer(_PlaceSerializer):
    to = serializers.CharField()


class TargetSerializer(serializers.Serializer[Target]):
    category = serializers.CharField(allow_blank=True, help_text="Empty to clear the label.")
    subcategory = serializers.CharField(default="", allow_blank=True)


class LogLabelSerializer(serializers.Serializer[mapping.LogLabel]):
    label = serializers.CharField()  # type: ignore[assignment]
    queries = serializers.IntegerField(help_text="Those that have the label now.")
    mapped_to = TargetSerializer(allow_null=True)
    suggestion = TargetSerializer(allow_null=True)


class LogLabelsSerializer(serializers.Serializer[Any]):
    labels = LogLabelSerializer(many=True)


class LabelChoiceSerializer(serializers.Serializer[None]):
    label = serializers.CharField()  # type: ignore[assignment]
    to = TargetSerializer(allow_null=True, help_text="Null to take its mapping back.")


class LabelChoicesSerializer(serializers.Serializer[None]):
    labels = LabelChoiceSerializer(many=True)


class Unsure(ListView):
    """The queries to label next: those that the classifier is least sure of come first."""

    serializer_class = QuerySerializer
    queryset = Query.objects.none()

    def rows(self) -> QuerySet[Query]:
        return with_relations(labelling.least_sure(self.project))


class LabelQueries(ApiView):
    @extend_schema(request=LabelSelectionSerializer, responses={200: schema_of(labelling.Labelled)})
    def post(self, request: Request, slug: str) -> Response:
        """Set or confirm a category. After each ten labels, the classifier learns again."""
        project = self.project
        fields = self.read(LabelSelectionSerializer)
        queries = find_queries(project, fields.pop("ids"))
        done = labelling.label_queries(self.actor, project, queries, **fields)
        labelling.learn_when_due(self.actor, project)
        return Response(asdict(done))


class Taxonomy(ApiView):
    role = Role.ANNOTATOR
    serializer_class = TaxonomySerializer

    def get(self, request: Request, slug: str) -> Response:
        """The project's categories, in the form that `init --taxonomy` reads."""
        return Response(dump_taxonomy(self.project))

    def put(self, request: Request, slug: str) -> Response:
        """Replace the taxonomy. Queries keep their labels. For curators."""
        editing.load_taxonomy(self.actor, self.project, request.data)
        return Response(dump_taxonomy(self.project))


class RenameCategory(ApiView):
    @extend_schema(request=RenameSerializer, responses=TaxonomySerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Rename a category or a subcategory, in the taxonomy and on its queries."""
        project = self.project
        fields = self.read(RenameSerializer)
        name = fields.pop("to")
        editing.save_category(self.actor, editing.find_category(project, **fields), name)
        return Response(dump_taxonomy(project))


class MapLabels(ApiView):
    @extend_schema(responses=LogLabelsSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The labels outside the taxonomy, and what each is mapped to."""
        return Response(LogLabelsSerializer({"labels": mapping.log_labels(self.project)}).data)

    @extend_schema(request=LabelChoicesSerializer, responses={200: schema_of(mapping.Mapped)})
    def post(self, request: Request, slug: str) -> Response:
        """Map labels onto the taxonomy, or clear them. This holds for later logs too."""
        project = self.project
        choices = {
            choice["label"]: Target(**choice["to"]) if choice["to"] else None
            for choice in self.read(LabelChoicesSerializer)["labels"]
        }
        return Response(asdict(mapping.map_labels(self.actor, project, choices)))
