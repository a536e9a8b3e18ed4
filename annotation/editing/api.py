from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.editing.actions import replace_finding
from benchwright.api.views import ApiView
from curation.models import Finding
from curation.queries.serializers import QuerySerializer


class ReplaceFinding(ApiView):
    serializer_class = QuerySerializer

    @extend_schema(request=None)
    def post(self, request: Request, id: int) -> Response:
        """Put a placeholder where the flagged words are."""
        return self.answer(replace_finding(self.actor, self.find(Finding.objects.all())))
