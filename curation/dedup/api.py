from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.views import ApiView, ListView
from benchwright.jobs.api import JobSerializer, JobView
from curation.dedup import actions
from curation.models import Decision, Pair


class PairSerializer(serializers.ModelSerializer[Pair]):
    question = serializers.CharField(source="query.revision.question")
    match_question = serializers.CharField(source="match.revision.question")

    class Meta:
        model = Pair
        fields = [
            "id",
            "query",
            "question",
            "match",
            "match_question",
            "score",
            "difference",
            "decision",
        ]


class DecisionSerializer(serializers.Serializer[None]):
    decision = serializers.ChoiceField(Decision.choices)


class Dedup(JobView):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Merge exact copies, then paraphrases."""
        return self.answer(actions.dedup(self.actor, self.project), 202)


class Pairs(ListView):
    """Similar queries that await a person's decision, the likeliest first."""

    serializer_class = PairSerializer
    queryset = Pair.objects.none()

    def rows(self) -> QuerySet[Pair]:
        pending = Pair.objects.filter(project=self.project).pending()
        return pending.select_related("query__revision", "match__revision")


class DecidePair(ApiView):
    serializer_class = PairSerializer

    @extend_schema(request=DecisionSerializer)
    def post(self, request: Request, id: int) -> Response:
        pair = self.find(Pair.objects.all())
        decision = Decision(self.read(DecisionSerializer)["decision"])
        return self.answer(actions.decide_pair(self.actor, pair, decision))
