"""The API of sets: composing, reviewing and releasing them, and the settings for that."""

from typing import Any

from django.db.models import Count, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.access import require
from benchwright.api.fields import NamesField
from benchwright.api.views import ApiView, ListView
from benchwright.models import Role
from curation.models import Query
from curation.queries.serializers import QuerySerializer, with_relations
from exports.diff.api import DiffSerializer, summary_of
from exports.models import Publishing, QuestionSet, Release, SetEventKind
from exports.releases.api import ReleaseSerializer
from exports.releases.lineage import last_release
from exports.sets import actions
from exports.sets.actions import find_set
from exports.sets.approval import ApprovalStatus
from exports.sets.contents import changes_in
from exports.sets.publishing import SETTINGS, set_publishing
from exports.sets.releasing import cut_release
from exports.sets.reviewing import review_set, waive
from exports.sets.serializers import (
    ListedSetSerializer,
    NewSetSerializer,
    SetReviewSerializer,
    SetSerializer,
    SplitsSerializer,
    WaiverSerializer,
)


class Sets(ListView):
    serializer_class = ListedSetSerializer
    queryset = QuestionSet.objects.none()

    def rows(self) -> QuerySet[QuestionSet]:
        return self.project.sets.annotate(size=Count("queries")).order_by("-pk")

    @extend_schema(request=NewSetSerializer, responses={201: SetSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Gather verified queries into a set."""
        created = actions.create_set(self.actor, self.project, **self.read(NewSetSerializer))
        return Response(SetSerializer(ApprovalStatus(created)).data, status=201)


class SetView(ApiView):
    serializer_class = SetSerializer

    @property
    def set(self) -> QuestionSet:
        return self.find(QuestionSet.objects.all())


class SetDetail(SetView):
    def get(self, request: Request, id: int) -> Response:
        """Its balance, its checklist and its review."""
        return self.answer(ApprovalStatus(self.set))

    @extend_schema(request=SplitsSerializer)
    def patch(self, request: Request, id: int) -> Response:
        actions.split_set(self.actor, self.set, **self.read(SplitsSerializer))
        return self.answer(ApprovalStatus(self.set))

    def delete(self, request: Request, id: int) -> Response:
        """Only a set that was never released. Its queries stay."""
        actions.delete_set(self.actor, self.set)
        return Response(status=204)


class ReviewSet(SetView):
    kind = SetEventKind.COMMENT

    @extend_schema(request=SetReviewSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Any later change voids an approval. A request stands until its curator approves."""
        review_set(self.actor, self.set, self.kind, **self.read(SetReviewSerializer))
        return self.answer(ApprovalStatus(self.set))


class Waive(SetView):
    @extend_schema(request=WaiverSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Accept what an entry of the checklist lists now. The release keeps the reason."""
        waive(self.actor, self.set, **self.read(WaiverSerializer))
        return self.answer(ApprovalStatus(self.set))


class Retire(SetView):
    @extend_schema(request=None)
    def post(self, request: Request, id: int) -> Response:
        """Take out what `to_retire` lists, and refill its categories from the verified queries."""
        actions.retire_from_set(self.actor, self.set)
        return self.answer(ApprovalStatus(self.set))


class SetItems(ListView):
    serializer_class = QuerySerializer
    queryset = Query.objects.none()

    def rows(self) -> QuerySet[Query]:
        return with_relations(self.find(QuestionSet.objects.all()).queries.all())


class SetItem(SetView):
    @extend_schema(request=None, responses={204: None})
    def put(self, request: Request, id: int, query: int) -> Response:
        """Put a verified query into the set."""
        actions.add_to_set(self.actor, self.set, [query])
        return Response(status=204)

    def delete(self, request: Request, id: int, query: int) -> Response:
        """Take a query out of the set."""
        actions.remove_from_set(self.actor, self.set, [query])
        return Response(status=204)


def summary_of_set(question_set: QuestionSet) -> dict[str, Any]:
    """The set's diff against the last release, as `DiffSerializer` describes it."""
    last = last_release(question_set.project)
    since = last.version if last else "nothing"
    return summary_of(changes_in(question_set, last), since, question_set.name)


class SetDiff(ApiView):
    serializer_class = DiffSerializer

    def get(self, request: Request, id: int) -> Response:
        """What has changed since the last release."""
        return self.answer(summary_of_set(self.find(QuestionSet.objects.all())))


class NewReleaseSerializer(serializers.Serializer[None]):
    version = serializers.CharField()
    set = serializers.CharField(help_text="The name of an approved set.")


class Releases(ListView):
    role = Role.VIEWER
    serializer_class = ReleaseSerializer
    queryset = Release.objects.none()

    def rows(self) -> QuerySet[Release]:
        return self.project.releases.select_related("set")

    @extend_schema(request=NewReleaseSerializer, responses={201: ReleaseSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Freeze an approved set as a version."""
        project = self.project
        require(self.actor, project, Role.CURATOR)
        fields = self.read(NewReleaseSerializer)
        release = cut_release(self.actor, find_set(project, fields["set"]), fields["version"])
        return self.answer(release, 201)


class PublishingSerializer(serializers.ModelSerializer[Publishing]):
    required = NamesField()  # type: ignore[assignment]
    metadata = NamesField(help_text="The keys of it that later releases have.")

    class Meta:
        model = Publishing
        fields = [*SETTINGS, "canary"]
        read_only_fields = ["canary"]


class PublishingDetail(ApiView):
    serializer_class = PublishingSerializer

    def get(self, request: Request, slug: str) -> Response:
        """How sets are approved, and what data cards say of the benchmark."""
        return self.answer(Publishing.of(self.project))

    def patch(self, request: Request, slug: str) -> Response:
        project = self.project
        return self.answer(set_publishing(self.actor, project, **self.read(PublishingSerializer)))
