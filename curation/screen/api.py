from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.views import ListView
from benchwright.jobs.api import JobSerializer
from benchwright.judging.suitability import CRITERIA
from curation.asking.api import AskingView, DryRunSerializer
from curation.models import Screening
from curation.screen import actions


class ScreenSerializer(DryRunSerializer):
    model = serializers.CharField()
    ignore = serializers.ListField(
        child=serializers.ChoiceField(CRITERIA), default=list, help_text="These drop nothing."
    )


class ScreeningSerializer(serializers.ModelSerializer[Screening]):
    class Meta:
        model = Screening
        fields = ["query", "model", "faults", "reason"]


class Screen(AskingView):
    @extend_schema(request=ScreenSerializer, responses={200: dict, 202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Have a model say whether each query is fit for a benchmark, and drop the unfit."""
        return self.run_stage(ScreenSerializer, actions.screen, actions.preview_screen)


class Screenings(ListView):
    """What the model said of each query."""

    serializer_class = ScreeningSerializer
    queryset = Screening.objects.none()

    def rows(self) -> QuerySet[Screening]:
        return Screening.objects.filter(query__project=self.project).current()
