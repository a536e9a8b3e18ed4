from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.jobs.api import JobSerializer
from curation.sources.api import ColumnsSerializer, UploadView
from exports.adopt.actions import adopt


class AdoptSerializer(ColumnsSerializer):
    version = serializers.CharField()
    skip_bad = serializers.BooleanField(
        default=False, help_text="Leave out the rows that cannot be used. Else one refuses all."
    )


class Adopt(UploadView):
    @extend_schema(request=AdoptSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Make a release of a published benchmark, with its ids and text untouched."""
        return self.answer(adopt(self.actor, self.project, **self.read(AdoptSerializer)), 202)
