from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.jobs.api import JobSerializer
from curation.asking.api import AskingView, DryRunSerializer
from curation.draft import actions


class DraftSerializer(DryRunSerializer):
    model = serializers.CharField()
    replace = serializers.BooleanField(default=False, help_text="Also earlier drafts.")


class Draft(AskingView):
    @extend_schema(request=DraftSerializer, responses={200: dict, 202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Have a model draft the references that kept queries lack."""
        return self.run_stage(DraftSerializer, actions.draft, actions.preview_draft)
