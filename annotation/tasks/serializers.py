"""Tasks, revisions and comments as the API and `--json` give them.

A `component_name` keeps the name that the OpenAPI schema was published with.
"""

from typing import Any

from drf_spectacular.utils import extend_schema_field, extend_schema_serializer
from rest_framework import serializers

from annotation.checks.catalogue import require_checks
from annotation.checks.runner import CheckRunner, open_checks
from annotation.models import Autosave, Review, Task, TaskKind, TaskState
from annotation.models.tasks import VERDICTS
from annotation.tasks.comments import ShownComment
from annotation.tasks.context import TaskContext
from annotation.tasks.control_tasks import findings_on
from annotation.tasks.feedback import DroppedReference, Feedback, SentBack
from benchwright.api.fields import CountField, VerbatimField, refuse_unknown
from benchwright.chunks import MAX_COUNT
from curation.models import Finding, Revision
from curation.models.queries import KIND_NAMES
from curation.queries.serializers import EvidenceSerializer, ItemContentSerializer, ShowsContent


@extend_schema_serializer(component_name="Remark")
class CommentSerializer(serializers.Serializer[ShownComment]):
    who = serializers.CharField(read_only=True)
    text = VerbatimField()
    created_at = serializers.DateTimeField(read_only=True)


def dismissals() -> serializers.DictField:
    return serializers.DictField(
        child=serializers.CharField(allow_blank=True),
        required=False,
        validators=[require_checks],
        help_text="Reasons, by the name of the check that each dismisses.",
    )


# What a writer has typed so far.
class TypedSerializer(ItemContentSerializer):
    reference = VerbatimField(required=False, help_text="If left out beside criteria, it stays.")
    question = VerbatimField(required=False, help_text="Corrected.")
    started_from = serializers.CharField(
        required=False, allow_blank=True, help_text="draft, model:NAME or revision:NUMBER."
    )


class ReferenceSerializer(TypedSerializer):
    pasted = serializers.IntegerField(
        required=False, min_value=0, help_text="How many of the reference's characters were."
    )
    dismiss = dismissals()


def criterion_numbers() -> serializers.ListField:
    return serializers.ListField(
        child=serializers.IntegerField(),
        required=False,
        help_text="The numbers of the criteria that you do not accept, from 1.",
    )


class VerdictSerializer(serializers.Serializer[None]):
    verdict = serializers.ChoiceField(VERDICTS)
    comment = VerbatimField(default="")
    dismiss = dismissals()
    questioned = criterion_numbers()
    version = CountField(help_text="The revision that an adjudicator accepts or sends back.")


class ContentSerializer(ReferenceSerializer):
    """Unfinished work on a task of any kind."""

    comment = VerbatimField(required=False)
    answer = VerbatimField(required=False)
    questioned = criterion_numbers()
    version = serializers.IntegerField(
        required=False,
        min_value=1,
        max_value=MAX_COUNT,
        help_text="The number of the revision that an adjudicator has chosen.",
    )

    def to_internal_value(self, data: Any) -> Any:
        content = super().to_internal_value(data)
        refuse_unknown(data, self.fields)
        return content


@extend_schema_serializer(component_name="Draft")
class AutosaveSerializer(serializers.ModelSerializer[Autosave]):
    content = ContentSerializer()

    class Meta:
        model = Autosave
        fields = ["version", "content", "own_answer"]


@extend_schema_serializer(component_name="Mark")
class CheckFindingSerializer(serializers.ModelSerializer[Finding]):
    class Meta:
        model = Finding
        fields = ["finder", "words", "marks", "note", "reason"]


class AlertSerializer(serializers.Serializer[None]):
    name = serializers.CharField()
    message = serializers.CharField(source="label")
    advice = serializers.CharField()
    blocking = serializers.BooleanField()
    dismissed = serializers.BooleanField()
    findings = CheckFindingSerializer(many=True)


class ReceiptSerializer(serializers.Serializer[Task]):
    id = serializers.IntegerField()
    kind = serializers.ChoiceField(TaskKind.choices)
    state = serializers.ChoiceField(TaskState.choices)
    query = serializers.IntegerField(source="query_id")
    flags = serializers.SerializerMethodField(help_text="The checks that are open on its text.")

    lesson = serializers.CharField(
        allow_null=True, help_text="For a newcomer who practises: what the right verdict was."
    )

    def get_flags(self, task: Task) -> list[str]:
        if task.control_id:
            findings = findings_on(task, CheckRunner(task.project), task.content)
            return sorted({each.name for each in findings})
        return open_checks(task.query)


class TaskSerializer(ShowsContent):
    """Names nobody: verification is blind."""

    content_source = "visible_content"

    id = serializers.IntegerField(source="task.pk")
    kind = serializers.ChoiceField(TaskKind.choices, source="task.kind")
    state = serializers.CharField(source="task.state")
    query = serializers.IntegerField(source="task.query_id")
    item_kind = serializers.ChoiceField(KIND_NAMES, source="content.kind")
    payload = serializers.DictField(
        source="visible_content.payload", help_text="Its secret fields come with the reference."
    )
    answer_first = serializers.BooleanField(
        source="reference_hidden", help_text="The reference is null until you give your own answer."
    )
    reference = serializers.CharField(source="visible_revision.reference", allow_null=True)
    drafted = serializers.BooleanField(
        source="content.is_drafted", help_text="The reference is a model's, and unchecked."
    )
    evidences = EvidenceSerializer(source="visible_revision.evidences", many=True, allow_null=True)
    criteria_drafted = serializers.BooleanField(
        source="content.has_drafted_criteria", help_text="They stay only if you submit them."
    )
    questioned = serializers.SerializerMethodField(help_text="The criteria that were objected to.")
    comment = serializers.SerializerMethodField(help_text="Why it was sent back or rejected.")
    round = serializers.IntegerField(source="task.round")
    lease_ends_at = serializers.DateTimeField(source="task.lease_ends_at")

    def get_questioned(self, task_context: TaskContext) -> list[str]:
        return [text for review in task_context.objections for text in review.questioned_criteria]

    def get_comment(self, task_context: TaskContext) -> str | None:
        return "\n\n".join(review.comment for review in task_context.objections) or None


class StartSerializer(serializers.Serializer[None]):
    name = serializers.CharField(help_text="For `started_from`.")
    text = serializers.CharField()


class ReviewSerializer(serializers.ModelSerializer[Review]):
    reviewer = serializers.CharField(source="reviewer.username")

    class Meta:
        model = Review
        fields = [
            "reviewer",
            "verdict",
            "comment",
            "questioned",
            "own_answer",
            "withdrawn",
            "created_at",
        ]


# Without its author.
class UnsignedRevisionSerializer(ShowsContent, serializers.ModelSerializer[Revision]):
    content_source = "content"

    class Meta:
        model = Revision
        fields = ["number", "origin", "started_from", "created_at", "reference_origin", "pasted"]


class RevisionSerializer(UnsignedRevisionSerializer):
    author = serializers.CharField(source="author.username", allow_null=True)
    reviews = ReviewSerializer(many=True)

    class Meta(UnsignedRevisionSerializer.Meta):
        fields = [*UnsignedRevisionSerializer.Meta.fields, "author", "reviews"]


@extend_schema_serializer(component_name="Desk")
class TaskContextSerializer(TaskSerializer):
    guidelines = serializers.CharField(source="policy.shown_guidelines")
    metadata = serializers.DictField(help_text="As much of the row's as the policy shows.")
    checks = AlertSerializer(source="alerts", many=True)
    draft = AutosaveSerializer(source="autosave")
    starts = StartSerializer(many=True)
    comments = CommentSerializer(source="thread", many=True)
    history = serializers.SerializerMethodField(help_text="For a writer.")
    versions = serializers.SerializerMethodField(help_text="For an adjudicator.")

    @extend_schema_field(UnsignedRevisionSerializer(many=True))
    def get_history(self, task_context: TaskContext) -> Any:
        return [
            UnsignedRevisionSerializer(version.revision).data for version in task_context.history
        ]

    @extend_schema_field(RevisionSerializer(many=True))
    def get_versions(self, task_context: TaskContext) -> Any:
        return [RevisionSerializer(version.revision).data for version in task_context.disputed]


class SentBackSerializer(serializers.Serializer[SentBack]):
    task = serializers.IntegerField()
    query = serializers.IntegerField()
    question = serializers.CharField()
    comments = serializers.ListField(child=serializers.CharField())


class DroppedReferenceSerializer(serializers.Serializer[DroppedReference]):
    query = serializers.IntegerField()
    question = serializers.CharField()
    reason = serializers.CharField(help_text="As a query's `dropped`.")
    note = serializers.CharField(help_text="The curator's.")
    comments = serializers.ListField(child=serializers.CharField(), help_text="The verifiers'.")
    dropped_at = serializers.DateTimeField()


class FeedbackSerializer(serializers.Serializer[Feedback]):
    """Names nobody: verification is blind."""

    sent_back = SentBackSerializer(many=True)
    dropped = DroppedReferenceSerializer(many=True)
