from django.db.models import Q, QuerySet
from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.models import Task, TaskKind, TaskState, Verdict
from annotation.tasks.queue import next_task, skip_task
from annotation.tasks.submitting import submit_reference, submit_verdict
from benchwright.api.fields import VerbatimField
from benchwright.api.views import ApiView, ListView
from benchwright.models import Role
from curation.queries.serializers import EvidenceSerializer


class TaskSerializer(serializers.ModelSerializer[Task]):
    """Names nobody: verification is blind."""

    question = serializers.CharField(source="content.question")
    category = serializers.CharField(source="content.category")
    subcategory = serializers.CharField(source="content.subcategory")
    reference = serializers.CharField(source="content.reference")
    drafted = serializers.BooleanField(
        source="content.is_drafted", help_text="The reference is a model's, and unchecked."
    )
    evidences = EvidenceSerializer(source="content.evidences", many=True)
    comment = serializers.CharField(
        source="cause.comment", allow_null=True, help_text="Why it was sent back or rejected."
    )

    class Meta:
        model = Task
        fields = [
            *("id", "kind", "state", "query", "question", "category", "subcategory"),
            *("reference", "drafted", "evidences", "comment", "round", "lease_ends_at"),
        ]


class HeldTaskSerializer(TaskSerializer):
    """A curator's view of a task."""

    holder = serializers.CharField(source="holder.username", allow_null=True)

    class Meta(TaskSerializer.Meta):
        fields = [*TaskSerializer.Meta.fields, "holder", "finished_at"]


class ReceiptSerializer(serializers.ModelSerializer[Task]):
    class Meta:
        model = Task
        fields = ["id", "kind", "state", "query"]


class WishSerializer(serializers.Serializer[None]):
    kind = serializers.ChoiceField(TaskKind.choices, required=False)
    revisit = serializers.BooleanField(
        default=False, help_text="If there is no other task, offer one that you skipped."
    )


class ReferenceSerializer(serializers.Serializer[None]):
    reference = VerbatimField()
    evidences = EvidenceSerializer(many=True, default=list)


class VerdictSerializer(serializers.Serializer[None]):
    verdict = serializers.ChoiceField(Verdict.choices)
    comment = VerbatimField(default="")


class Tasks(ListView):
    """All tasks and who holds them, for curators."""

    serializer_class = HeldTaskSerializer
    queryset = Task.objects.none()
    filterset_fields = ["kind", "state"]

    def rows(self) -> QuerySet[Task]:
        # A dropped query's task is out of the queue until the query is restored.
        tasks = self.project.tasks.filter(Q(query__dropped="") | ~Q(state=TaskState.OPEN))
        return tasks.select_related("revision", "query__revision", "cause", "holder")


class NextTask(ApiView):
    role = Role.ANNOTATOR
    serializer_class = TaskSerializer

    @extend_schema(request=WishSerializer, responses={200: TaskSerializer, 204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Take a task, under a lease. Asking again returns the same one, and renews the lease."""
        task = next_task(self.actor, self.project, **self.read(WishSerializer))
        return self.answer(task) if task else Response(status=204)


class SubmitTask(ApiView):
    role = Role.ANNOTATOR
    serializer_class = ReceiptSerializer

    @extend_schema(
        request=PolymorphicProxySerializer(
            "Submission", [ReferenceSerializer, VerdictSerializer], resource_type_field_name=None
        )
    )
    def post(self, request: Request, id: int) -> Response:
        """Finish a task. A stale or lost one gets 409, and a repeat is harmless."""
        task = self.find(Task.objects.all())
        if task.kind == TaskKind.WRITE:
            return self.answer(
                submit_reference(
                    self.actor, task, **self.read(ReferenceSerializer, VerdictSerializer)
                )
            )
        return self.answer(
            submit_verdict(self.actor, task, **self.read(VerdictSerializer, ReferenceSerializer))
        )


class SkipTask(ApiView):
    role = Role.ANNOTATOR

    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, id: int) -> Response:
        """Give a task back for someone else."""
        skip_task(self.actor, self.find(Task.objects.all()))
        return Response(status=204)
