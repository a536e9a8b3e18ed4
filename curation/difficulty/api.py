from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.fields import CountField
from benchwright.jobs.api import JobSerializer, JobView
from benchwright.judging import builtin
from curation.difficulty import actions


class PanelSerializer(serializers.Serializer[None]):
    models = serializers.ListField(child=serializers.CharField())
    judge = serializers.CharField(default=builtin.NAME)
    keep = serializers.FloatField(default=actions.DEFAULT_KEEP, help_text="Of each category.")
    sample = CountField(help_text="Ask about this many queries only.")


class DifficultySerializer(PanelSerializer):
    dry_run = serializers.BooleanField(default=False)


class Difficulty(JobView):
    @extend_schema(request=DifficultySerializer, responses={200: dict, 202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Score with a panel and keep the hardest. A dry run counts the calls, and makes none."""
        project, how = self.project, self.read(DifficultySerializer)
        if how.pop("dry_run"):
            return Response(actions.preview_difficulty(self.actor, project, **how))
        return self.answer(actions.difficulty(self.actor, project, **how), 202)
