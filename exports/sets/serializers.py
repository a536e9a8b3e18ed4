from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from benchwright.api.fields import CountField, NamesField
from benchwright.api.schema import schema_of
from benchwright.chunks import MAX_COUNT
from exports.models import QuestionSet, SetEvent
from exports.sets.actions import proposed_retirement
from exports.sets.approval import ApprovalStatus
from exports.sets.balance import balance_of
from exports.sets.checklist import LABELS
from exports.sets.coverage import Coverage, coverage_of


class EventSerializer(serializers.ModelSerializer[SetEvent]):
    user = serializers.CharField(source="user.username")

    class Meta:
        model = SetEvent
        fields = ["user", "kind", "entry", "text", "content_hash", "created_at"]


class EntrySerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    found = serializers.ListField(help_text="Ids of queries, or names of categories.")
    required = serializers.BooleanField()  # type: ignore[assignment]
    waiver = serializers.CharField(source="waiver.text", allow_null=True)


class ShareSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    items = serializers.IntegerField()
    available = serializers.IntegerField(help_text="Verified, and not in the set.")
    quota = serializers.IntegerField(allow_null=True)
    lacking = serializers.IntegerField()


class BalanceSerializer(serializers.Serializer[Any]):
    categories = ShareSerializer(many=True)
    languages = ShareSerializer(many=True)
    splits = serializers.DictField(child=serializers.IntegerField())
    difficulty = serializers.ListField(child=serializers.IntegerField(), help_text="By tenths.")
    unscored = serializers.IntegerField()


class ListedSetSerializer(serializers.ModelSerializer[QuestionSet]):
    items = serializers.IntegerField(source="size")

    class Meta:
        model = QuestionSet
        fields = ["id", "name", "items", "created_at"]


class SetSerializer(serializers.Serializer[ApprovalStatus]):
    id = serializers.IntegerField(source="set.pk")
    name = serializers.CharField(source="set.name")
    items = serializers.IntegerField()
    approved = serializers.BooleanField()
    approvals = serializers.SerializerMethodField(help_text="Who approves it as it now stands.")
    approvers = serializers.IntegerField(source="publishing.approvers", help_text="How many must.")
    changes_requested = serializers.SerializerMethodField(help_text="By whom.")
    released = serializers.SerializerMethodField(
        help_text="The versions that were cut from it. With any, its items and splits are fixed."
    )
    content_hash = serializers.CharField()
    dropped = serializers.ListField(child=serializers.IntegerField())
    checklist = EntrySerializer(many=True)
    dev = serializers.FloatField(source="set.dev")
    private = serializers.FloatField(source="set.private")
    seed = serializers.IntegerField(source="set.seed")
    balance = serializers.SerializerMethodField()
    coverage = serializers.SerializerMethodField(help_text="Against the traffic's shares.")
    retired = serializers.DictField(
        source="set.retired",
        child=serializers.ListField(child=serializers.IntegerField()),
        help_text="Ids of queries, by reason.",
    )
    to_retire = serializers.SerializerMethodField(help_text="What `retire/` would take out.")
    events = EventSerializer(many=True)
    created_at = serializers.DateTimeField(source="set.created_at")

    def get_approvals(self, status: ApprovalStatus) -> list[str]:
        return [event.user.username for event in status.approvals]

    def get_changes_requested(self, status: ApprovalStatus) -> list[str]:
        return [event.user.username for event in status.objections]

    def get_released(self, status: ApprovalStatus) -> list[str]:
        return [release.version for release in status.releases]

    def get_to_retire(self, status: ApprovalStatus) -> dict[str, list[int]]:
        return proposed_retirement(status.set).retired

    @extend_schema_field(schema_of(Coverage))
    def get_coverage(self, status: ApprovalStatus) -> Coverage:
        return coverage_of(status.set)

    @extend_schema_field(BalanceSerializer)
    def get_balance(self, status: ApprovalStatus) -> Any:
        return BalanceSerializer(balance_of(status)).data


def _share(help_text: str = "") -> serializers.FloatField:
    return serializers.FloatField(min_value=0, max_value=1, required=False, help_text=help_text)


def _quotas() -> serializers.DictField:
    count = serializers.IntegerField(min_value=0, max_value=MAX_COUNT)
    return serializers.DictField(child=count, required=False)


class SplitsSerializer(serializers.Serializer[None]):
    dev = _share("A new set has the last release's.")
    private = _share("A new set has the last release's.")
    seed = serializers.IntegerField(min_value=0, max_value=MAX_COUNT, required=False)


class NewSetSerializer(SplitsSerializer):
    name = serializers.CharField()
    size = CountField(help_text="The hardest this many, taking the categories in turn.")
    categories = NamesField()
    languages = NamesField()
    min_difficulty = _share()
    max_difficulty = _share()
    origin = serializers.ChoiceField(["real", "written"], required=False)
    search = serializers.CharField(required=False, max_length=1000)
    category_quotas = _quotas()
    language_quotas = _quotas()
    spread = serializers.BooleanField(default=False, help_text="Take the topics in turn.")
    ids = serializers.ListField(child=CountField(), required=False, help_text="Chosen by hand.")
    from_release = serializers.CharField(required=False, help_text="A version, or `last`.")
    where = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Each is KEY=VALUE."
    )
    since = serializers.DateField(required=False, help_text="Asked on or after.")
    until = serializers.DateField(required=False, help_text="Asked on or before.")
    without = NamesField(help_text="Of overlap and saturated.")
    refill = serializers.BooleanField(
        default=False, help_text="Each category, to its size in that release."
    )


class _SeenSerializer(serializers.Serializer[None]):
    content_hash = serializers.CharField(
        default="", help_text="As you read it. If the set has changed since, the answer is 409."
    )


class SetReviewSerializer(_SeenSerializer):
    comment = serializers.CharField(default="", allow_blank=True)


class WaiverSerializer(_SeenSerializer):
    entry = serializers.ChoiceField(list(LABELS))
    reason = serializers.CharField()
