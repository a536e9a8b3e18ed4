from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.views import ApiView, ListView
from curation.dedup import actions, clusters, review
from curation.dedup.overlaps import open_overlaps
from curation.dedup.review import opinion_on
from curation.log_templates.finding import Templates
from curation.log_templates.stored import templates_of
from curation.models import Decision, Overlap, Pair, Query
from curation.queries.api import SelectionSerializer
from curation.queries.serializers import QuerySerializer


class PairSerializer(serializers.ModelSerializer[Pair]):
    _templates: Templates | None = None

    question = serializers.CharField(source="query.revision.question")
    match_question = serializers.CharField(source="match.revision.question")
    difference = serializers.CharField(default="", help_text="What a guard found, if anything.")

    class Meta:
        model = Pair
        fields = [
            *("id", "query", "question", "match", "match_question"),
            *("score", "difference", "guess", "decision"),
        ]

    def to_representation(self, pair: Pair) -> dict[str, object]:
        # One serializer shows all the pairs of a list, which are of one project.
        if self._templates is None:
            self._templates = templates_of(pair.project)
        opinion = opinion_on(pair, self._templates)
        found = {"difference": opinion.difference or "", "guess": pair.guess or opinion.guess}
        return {**super().to_representation(pair), **found}


class DecisionSerializer(serializers.Serializer[None]):
    decision = serializers.ChoiceField(Decision.choices)


class AgreementSerializer(serializers.Serializer[None]):
    decided = serializers.IntegerField(help_text="Pairs that people decided.")
    agreed = serializers.IntegerField(help_text="Those decided as the machine had guessed.")
    merged = serializers.IntegerField(help_text="Paraphrases that the machine merged by itself.")
    undone = serializers.IntegerField(help_text="Those that a person took out again.")


class OverlapSerializer(serializers.ModelSerializer[Overlap]):
    query = serializers.IntegerField(source="finding.query_id")
    question = serializers.CharField(source="finding.query.revision.question")

    class Meta:
        model = Overlap
        fields = [
            *("query", "question", "file", "line", "source_id", "text"),
            *("closeness", "score", "finding"),
        ]


class Pairs(ListView):
    """Similar queries that await a person's decision, the likeliest first."""

    serializer_class = PairSerializer
    queryset = Pair.objects.none()

    def rows(self) -> QuerySet[Pair]:
        return review.pending_pairs(self.project)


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


class Agreement(ApiView):
    serializer_class = AgreementSerializer

    def get(self, request: Request, slug: str) -> Response:
        """How often people agreed with dedup."""
        return self.answer(review.agreement_in(self.project))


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
        project = self.project
        ids = self.read(SelectionSerializer)["ids"]
        return self.answer(clusters.split_cluster(self.actor, project, ids))


class Overlaps(ListView):
    """Kept queries that an outside file also has, the closest first. Dismiss one by `finding`."""

    serializer_class = OverlapSerializer
    queryset = Overlap.objects.none()

    def rows(self) -> QuerySet[Overlap]:
        return open_overlaps(self.project)
