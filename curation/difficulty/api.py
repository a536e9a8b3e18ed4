from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.fields import CountField
from benchwright.jobs.api import JobSerializer
from benchwright.judging import builtin
from curation.asking.api import AskingSerializer, AskingView, DryRunSerializer
from curation.difficulty import actions
from curation.models import Rule


class PanelSerializer(AskingSerializer):
    models = serializers.ListField(child=serializers.CharField())
    judge = serializers.CharField(default=builtin.NAME)
    keep = serializers.FloatField(default=actions.DEFAULT_KEEP, help_text="Of each category.")
    by = serializers.ChoiceField(Rule.choices, default=Rule.HARDEST.value)
    quorum = CountField(help_text="How many members' scores a query needs. All by default.")


class DifficultySerializer(PanelSerializer, DryRunSerializer):
    pass


class ShareSerializer(serializers.Serializer[None]):
    keep = serializers.FloatField(help_text="Of each category.")
    by = serializers.ChoiceField(Rule.choices, required=False, help_text="The last by default.")
    dry_run = serializers.BooleanField(default=False, help_text="Only return the histograms.")


class Difficulty(AskingView):
    @extend_schema(request=DifficultySerializer, responses={200: dict, 202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Score with a panel and a judge, and keep a share."""
        return self.run_stage(DifficultySerializer, actions.difficulty, actions.preview_difficulty)


class Keep(AskingView):
    @extend_schema(request=ShareSerializer, responses={200: dict, 202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Keep another share of the scored queries. No model is called."""
        return self.run_stage(ShareSerializer, actions.keep_share, actions.preview_share)
