"""The API for listing, finding, labelling, dropping and restoring topics."""

from dataclasses import asdict

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.schema import schema_of
from benchwright.api.views import ApiView
from benchwright.stages.views import api_view
from curation.classify.api import LabelSerializer
from curation.classify.labelling import Labelled, learn_when_due
from curation.models import Topic
from curation.queries.api import DroppedCount, RestoredCount
from curation.topics import actions
from curation.topics.actions import summarise
from curation.topics.stage import TopicsStage


class TopicSerializer(serializers.Serializer[None]):
    id = serializers.IntegerField(source="topic.pk")
    keywords = serializers.ListField(source="topic.keywords", child=serializers.CharField())
    x = serializers.FloatField(source="topic.x", help_text="Its place on the map, from 0 to 1.")
    y = serializers.FloatField(source="topic.y")
    size = serializers.IntegerField()
    kept = serializers.IntegerField()
    asked = serializers.IntegerField(help_text="The kept queries and their merged copies.")
    categories = serializers.DictField(child=serializers.IntegerField())
    fit = serializers.FloatField(help_text="How well one category covers it, from 0 to 1.")
    poor_fit = serializers.BooleanField()


class TopicsSerializer(serializers.Serializer[None]):
    topics = TopicSerializer(many=True)


class Topics(api_view(TopicsStage())):  # type: ignore[misc]
    @extend_schema(responses=TopicsSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The topics of the last run, the largest first. `queries/?topic=ID` opens one."""
        return Response(TopicsSerializer({"topics": summarise(self.project)}).data)  # type: ignore[arg-type]


class _TopicView(ApiView):
    def topic(self) -> Topic:
        return self.find(Topic.objects.filter(ready=True))


class LabelTopic(_TopicView):
    @extend_schema(request=LabelSerializer, responses={200: schema_of(Labelled)})
    def post(self, request: Request, id: int) -> Response:
        """Label its kept queries. Answers with `labelled` and `left_alone`."""
        topic = self.topic()
        done = actions.label_topic(self.actor, topic, **self.read(LabelSerializer))
        learn_when_due(self.actor, topic.project)
        return Response(asdict(done))


class DropTopic(_TopicView):
    @extend_schema(request=None, responses={200: schema_of(DroppedCount)})
    def post(self, request: Request, id: int) -> Response:
        """Drop those that nobody has worked on. Answers with the count, as `dropped`."""
        return Response(DroppedCount(dropped=actions.drop_topic(self.actor, self.topic())))


class RestoreTopic(_TopicView):
    @extend_schema(request=None, responses={200: schema_of(RestoredCount)})
    def post(self, request: Request, id: int) -> Response:
        """Undo the topic's drop. Answers with the count, as `restored`."""
        return Response(RestoredCount(restored=actions.restore_topic(self.actor, self.topic())))
