from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.views import ApiView, ListView
from benchwright.jobs.api import JobSerializer, JobView
from curation.dedup import actions, clusters, review
from curation.dedup.overlaps import open_overlaps
from curation.dedup.serializers import AgreementSerializer, OverlapSerializer, PairSerializer
from curation.models import Decision, Overlap, Pair, Query
from curation.queries.api import SelectionSerializer
from curation.queries.serializers import QuerySerializer
from curation.sources.uploads import Upload, from_request


class DedupSerializer(serializers.Serializer[None]):
    fast = serializers.BooleanField(default=False, help_text="Skip the transformer.")
    merge_translations = serializers.BooleanField(
        default=None, allow_null=True, help_text="The project remembers it."
    )
    against = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True),
        default=list,
        help_text="Benchmarks or training sets to find overlaps with, as multipart files.",
    )
    column = serializers.CharField(default="", allow_blank=True, help_text="Of those files.")
    encoding = serializers.CharField(default="", allow_blank=True)
    plain = serializers.BooleanField(default=False)
    no_header = serializers.BooleanField(default=False)

    def validate_against(self, files: list[Any]) -> list[Upload]:
        return from_request(files)


class DecisionSerializer(serializers.Serializer[None]):
    decision = serializers.ChoiceField(Decision.choices)


class Dedup(JobView):
    @extend_schema(request=DedupSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Merge copies and sure paraphrases, and list unsure pairs for review."""
        project, options = self.project, self.read(DedupSerializer)
        return self.answer(actions.dedup(self.actor, project, **options), 202)


class Pairs(ListView):
    """Similar queries that await a person's decision, the likeliest first."""

    serializer_class = PairSerializer
    queryset = Pair.objects.none()

    def rows(self) -> QuerySet[Pair]:
        return review.pending_pairs(self.project)


class Agreement(ApiView):
    serializer_class = AgreementSerializer

    def get(self, request: Request, slug: str) -> Response:
        """How often people agreed with dedup."""
        return self.answer(review.agreement_in(self.project))


class DecidePair(ApiView):
    serializer_class = PairSerializer

    @extend_schema(request=DecisionSerializer)
    def post(self, request: Request, id: int) -> Response:
        pair = self.find(Pair.objects.all())
        decision = Decision(self.read(DecisionSerializer)["decision"])
        return self.answer(actions.decide_pair(self.actor, pair, decision))


class ReopenPair(ApiView):
    serializer_class = PairSerializer

    @extend_schema(request=None)
    def post(self, request: Request, id: int) -> Response:
        """Take a decision back, with the merge that it made."""
        return self.answer(actions.reopen_pair(self.actor, self.find(Pair.objects.all())))


class LeadCluster(ApiView):
    serializer_class = QuerySerializer

    @extend_schema(request=None)
    def post(self, request: Request, id: int) -> Response:
        """Keep this merged query in the place of its cluster's representative."""
        return self.answer(clusters.make_representative(self.actor, self.find(Query.objects.all())))


class SplitCluster(ApiView):
    serializer_class = QuerySerializer

    @extend_schema(request=SelectionSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Move merged queries to a cluster of their own. Answers with its representative."""
        project, ids = self.project, self.read(SelectionSerializer)["ids"]
        return self.answer(clusters.split_cluster(self.actor, project, ids))


class Overlaps(ListView):
    """Kept queries that an outside file also has, the closest first. Dismiss one by `finding`."""

    serializer_class = OverlapSerializer
    queryset = Overlap.objects.none()

    def rows(self) -> QuerySet[Overlap]:
        return open_overlaps(self.project)
