from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.schema import schema_of
from benchwright.api.views import ApiView, ListView
from curation.asking.spending import Bill, bill, spent_on
from curation.models import Answer


class FailureSerializer(serializers.ModelSerializer[Answer]):
    class Meta:
        model = Answer
        fields = ["query", "model", "purpose", "status", "reason", "text", "job", "created_at"]


class Failures(ListView):
    """Replies that are not complete, and that no later try has replaced."""

    serializer_class = FailureSerializer
    queryset = Answer.objects.none()
    filterset_fields = ["model", "purpose", "status"]

    def rows(self) -> QuerySet[Answer]:
        return self.project.answers.incomplete()


class Spending(ApiView):
    @extend_schema(responses=schema_of(Bill))
    def get(self, request: Request, slug: str) -> Response:
        """The calls, tokens and cost of the project's stored replies."""
        return Response(bill(spent_on(self.project.answers.all())))
