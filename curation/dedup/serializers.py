from rest_framework import serializers

from curation.dedup.review import opinion_on
from curation.models import Overlap, Pair


class PairSerializer(serializers.ModelSerializer[Pair]):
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
        opinion = opinion_on(pair)
        found = {"difference": opinion.difference or "", "guess": pair.guess or opinion.guess}
        return {**super().to_representation(pair), **found}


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
