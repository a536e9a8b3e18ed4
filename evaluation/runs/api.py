from django.db.models import QuerySet
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.views import ApiView, ListView
from evaluation.models import Run
from evaluation.runs.actions import hide_run, runs_of


class RunSerializer(serializers.ModelSerializer[Run]):
    version = serializers.CharField(source="board.release.version")
    sha256 = serializers.CharField(source="board.release.sha256")
    split = serializers.CharField(source="board.split")
    judge = serializers.CharField(source="board.judge")
    prompt = serializers.CharField(source="board.versions")

    class Meta:
        model = Run
        fields = [
            *("id", "model", "version", "sha256", "split", "judge", "prompt", "board", "settings"),
            *("scored", "unscored", "failed", "cut_off", "hidden", "job", "created_at"),
            *("oldest_answer_at", "newest_answer_at"),
        ]


class HideRunSerializer(serializers.Serializer[None]):
    hidden = serializers.BooleanField()


class RunFilter(filters.FilterSet):
    version = filters.CharFilter("board__release__version")
    judge = filters.CharFilter("board__judge")
    model = filters.CharFilter()


class Runs(ListView):
    serializer_class = RunSerializer
    queryset = Run.objects.none()
    filterset_class = RunFilter

    def rows(self) -> QuerySet[Run]:
        return runs_of(self.project)


class RunDetail(ApiView):
    serializer_class = RunSerializer

    @extend_schema(request=HideRunSerializer)
    def put(self, request: Request, slug: str, id: int) -> Response:
        """Take a run off its leaderboard, or put it back."""
        project = self.project
        return self.answer(hide_run(self.actor, project, id, **self.read(HideRunSerializer)))
