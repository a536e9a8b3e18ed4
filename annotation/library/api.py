from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.library import actions
from annotation.models import Document
from benchwright.access import require
from benchwright.api.schema import schema_of
from benchwright.api.views import ApiView, ListView
from benchwright.models import Role
from curation.sources.options import UploadsSerializer

MOST_PASSAGES = 50


class DocumentSerializer(serializers.ModelSerializer[Document]):
    class Meta:
        model = Document
        fields = ["id", "name", "version", "characters", "redacted", "updated_at"]


class WholeDocumentSerializer(DocumentSerializer):
    class Meta(DocumentSerializer.Meta):
        fields = [*DocumentSerializer.Meta.fields, "text"]


class Documents(ListView):
    """The project's library."""

    role = Role.ANNOTATOR
    serializer_class = DocumentSerializer
    queryset = Document.objects.none()
    parser_classes = [MultiPartParser]

    def rows(self) -> QuerySet[Document]:
        return self.project.documents.defer("text")

    @extend_schema(request=UploadsSerializer, responses={201: schema_of(actions.Addition)})
    def post(self, request: Request, slug: str) -> Response:
        """Add documents, or replace those of the same name. A job then embeds them."""
        project = self.project
        require(self.actor, project, Role.CURATOR)
        added = actions.add_documents(self.actor, project, **self.read(UploadsSerializer))
        actions.start_embedding(self.actor, project)
        return Response(asdict(added), 201)


class RemovalSerializer(serializers.Serializer[None]):
    flagged = serializers.ListField(child=serializers.IntegerField(), help_text="They quote it.")


class DocumentDetail(ApiView):
    role = Role.ANNOTATOR
    serializer_class = WholeDocumentSerializer

    def get(self, request: Request, id: int) -> Response:
        return self.answer(self.find(Document.objects.all()))

    @extend_schema(responses={200: RemovalSerializer})
    def delete(self, request: Request, id: int) -> Response:
        """Remove it, and flag the queries that quote it."""
        document = self.find(Document.objects.all())
        return Response({"flagged": actions.remove_document(self.actor, document)})


class SearchSerializer(serializers.Serializer[None]):
    text = serializers.CharField(default="")
    limit = serializers.IntegerField(default=5, min_value=1, max_value=MOST_PASSAGES)


class PassageSerializer(serializers.Serializer[Any]):
    document = serializers.CharField()
    document_id = serializers.IntegerField()
    version = serializers.IntegerField()
    quote = serializers.CharField()
    url = serializers.CharField(help_text="With the quote, it is a piece of evidence.")


class PassagesSerializer(serializers.Serializer[Any]):
    passages = PassageSerializer(many=True)


class Search(ApiView):
    role = Role.ANNOTATOR

    @extend_schema(parameters=[SearchSerializer], responses=PassagesSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The library's passages that bear on a text, the best first."""
        from annotation.library.searching import search_library

        project = self.project
        found = search_library(self.actor, project, **self.read_filters(SearchSerializer))
        return Response(PassagesSerializer({"passages": found}).data)
