from typing import Any, TypedDict

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.access import role_in
from benchwright.api.schema import schema_of
from benchwright.api.views import ApiView, FileView
from benchwright.chunks import MAX_COUNT
from benchwright.models import Role
from evaluation.leaderboard import downloads, ranking
from evaluation.leaderboard.answers import ReplyFacts, find_results, replies_for
from evaluation.leaderboard.comparing import Comparison, compare_models
from evaluation.leaderboard.health import BenchmarkHealth, health
from evaluation.leaderboard.ranking import build_leaderboard
from evaluation.leaderboard.slicing import TRAFFIC
from evaluation.leaderboard.tables import Table, TableFacts, find_table, splits_for, table_keys_of
from exports.formats.item import SPLITS
from exports.releases.lineage import find_release


class TableSerializer(serializers.Serializer[None]):
    judge = serializers.CharField(required=False)
    split = serializers.ChoiceField(SPLITS, required=False)
    board = serializers.IntegerField(
        required=False, min_value=0, help_text="Else the judge's newest. 0 is what was recorded."
    )


class ViewSerializer(TableSerializer):
    by = serializers.CharField(required=False, help_text="A key of the released metadata.")
    weight = serializers.ChoiceField([TRAFFIC], required=False)


class TableFileSerializer(ViewSerializer):
    # Not `format`, which chooses a renderer.
    type = serializers.ChoiceField(list(downloads.FORMATS), default="csv")


class TwoModelsSerializer(TableSerializer):
    one = serializers.CharField()
    other = serializers.CharField()


class AnswersSerializer(TableSerializer):
    model = serializers.CharField(required=False)
    category = serializers.CharField(required=False, allow_blank=True)
    question_id = serializers.CharField(required=False)
    offset = serializers.IntegerField(default=0, min_value=0, max_value=MAX_COUNT)
    limit = serializers.IntegerField(default=100, min_value=1, max_value=1000)


class TableList(TypedDict):
    results: list[TableFacts]


class ReplyPage(TypedDict):
    count: int
    results: list[ReplyFacts]


class TableView(ApiView):
    def table(self, form: type[TableSerializer] = TableSerializer) -> tuple[Table, dict[str, Any]]:
        """The table that the query string chooses, and the rest of what that says."""
        release = find_release(self.project, self.kwargs["version"])
        given = self.read_query(form)
        choice = [given.pop(name, None) for name in ("judge", "split", "board")]
        return find_table(self.actor, release, *choice), given


class Leaderboards(ApiView):
    role = Role.VIEWER

    @extend_schema(responses={200: schema_of(TableList)})
    def get(self, request: Request, slug: str, version: str) -> Response:
        """The tables that this release has: one for each split, judge and prompt."""
        release = find_release(self.project, version)
        keys = table_keys_of(release, splits_for(self.actor, self.project))
        return Response(TableList(results=[key.facts for key in keys]))


class Leaderboard(TableView):
    role = Role.VIEWER

    @extend_schema(parameters=[ViewSerializer], responses={200: schema_of(ranking.Leaderboard)})
    def get(self, request: Request, slug: str, version: str) -> Response:
        """Each model's scores, interval, rank and coverage."""
        table, given = self.table(ViewSerializer)
        for_curator = role_in(self.actor, self.project) == Role.CURATOR
        return Response(build_leaderboard(table, for_curator=for_curator, **given))


class DownloadLeaderboard(TableView, FileView):
    role = Role.VIEWER

    @extend_schema(
        parameters=[TableFileSerializer],
        responses={(200, "text/csv"): str, (200, "text/markdown"): str, (200, "text/html"): str},
    )
    def get(self, request: Request, slug: str, version: str) -> HttpResponse:
        table, given = self.table(TableFileSerializer)
        format = given.pop("type")
        return downloads.download(self.project, build_leaderboard(table, **given), format)


class Health(TableView):
    @extend_schema(parameters=[TableSerializer], responses={200: schema_of(BenchmarkHealth)})
    def get(self, request: Request, slug: str, version: str) -> Response:
        """Separability, and the items that all pass, all fail, or that the weak pass more often."""
        table, _given = self.table()
        return Response(health(table))


class Compare(TableView):
    @extend_schema(parameters=[TwoModelsSerializer], responses={200: schema_of(Comparison)})
    def get(self, request: Request, slug: str, version: str) -> Response:
        """Two models, question by question."""
        table, given = self.table(TwoModelsSerializer)
        return Response(compare_models(table, **given))


class Answers(TableView):
    @extend_schema(parameters=[AnswersSerializer], responses={200: schema_of(ReplyPage)})
    def get(self, request: Request, slug: str, version: str) -> Response:
        """Each answer with its score and critique, the lowest first."""
        table, given = self.table(AnswersSerializer)
        offset = given.pop("offset")
        limit = given.pop("limit")
        keys = find_results(table, **given)
        replies = replies_for(table, keys[offset : offset + limit])
        return Response(ReplyPage(count=len(keys), results=[reply.facts for reply in replies]))
