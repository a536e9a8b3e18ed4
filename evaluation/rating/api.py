from typing import TypedDict

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.fields import NamesField, VerbatimField
from benchwright.api.schema import schema_of
from benchwright.api.views import ApiView
from benchwright.chunks import MAX_COUNT
from benchwright.models import Role
from evaluation.rating import sampling, tasks


class SampleAnswersSerializer(serializers.Serializer[None]):
    version = serializers.CharField()
    questions = serializers.IntegerField(required=False, min_value=1, max_value=MAX_COUNT)
    models = NamesField(help_text="All that have answered, if left out.")
    people = serializers.IntegerField(required=False, min_value=1, help_text="For each answer.")


class ScoreSerializer(serializers.Serializer[None]):
    score = serializers.IntegerField(required=False, help_text="From 1 to 10.")
    met = serializers.ListField(
        child=serializers.IntegerField(),
        required=False,
        help_text="In its place, if the task has criteria: the numbers of those met, from 1.",
    )
    comment = VerbatimField(default="")


class ClosedCount(TypedDict):
    closed: int


class RatingTasks(ApiView):
    @extend_schema(
        operation_id="projects_rating_tasks_count",
        responses={200: schema_of(sampling.RatingProgress)},
    )
    def get(self, request: Request, slug: str) -> Response:
        """How many are `open`, and how many `rated`."""
        return Response(sampling.progress_of(self.project))

    @extend_schema(
        operation_id="projects_rating_tasks_sample",
        request=SampleAnswersSerializer,
        responses={201: schema_of(sampling.SampleCounts)},
    )
    def post(self, request: Request, slug: str) -> Response:
        """Open tasks for a sample of a release's answers."""
        project = self.project
        how = self.read(SampleAnswersSerializer)
        return Response(sampling.sample_answers(self.actor, project, **how), 201)

    @extend_schema(responses={200: schema_of(ClosedCount)})
    def delete(self, request: Request, slug: str) -> Response:
        """Close those that are not rated yet."""
        return Response(ClosedCount(closed=sampling.close_tasks(self.actor, self.project)))


class NextRatingTask(ApiView):
    role = Role.ANNOTATOR

    @extend_schema(request=None, responses={200: schema_of(tasks.ShownTask), 204: None})
    def post(self, request: Request, slug: str) -> Response:
        task = tasks.next_task(self.actor, self.project)
        return Response(tasks.shown_in(self.actor, task)) if task else Response(status=204)


class RatingTaskDetail(ApiView):
    role = Role.ANNOTATOR

    @extend_schema(responses={200: schema_of(tasks.ShownTask)})
    def get(self, request: Request, slug: str, id: int) -> Response:
        return Response(tasks.shown_in(self.actor, tasks.find_task(self.actor, self.project, id)))

    @extend_schema(request=ScoreSerializer, responses={200: schema_of(tasks.ShownTask)})
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Score the answer, or correct the score."""
        task = tasks.rate(self.actor, self.project, id, **self.read(ScoreSerializer))
        return Response(tasks.shown_in(self.actor, task))


class SkipRatingTask(ApiView):
    role = Role.ANNOTATOR

    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, slug: str, id: int) -> Response:
        tasks.skip(self.actor, self.project, id)
        return Response(status=204)
