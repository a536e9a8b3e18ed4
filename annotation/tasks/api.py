"""API routes for doing a task: take it, save, check and submit it, and comment on it."""

from typing import Any

from drf_spectacular.utils import (
    PolymorphicProxySerializer,
    extend_schema,
    extend_schema_serializer,
)
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.models import Task, TaskKind
from annotation.tasks import autosave, queue, submitting
from annotation.tasks.comments import add_comment
from annotation.tasks.context import TaskContext, task_context
from annotation.tasks.feedback import feedback_for
from annotation.tasks.own_answers import autosave_of, give_own_answer
from annotation.tasks.queue import find_task
from annotation.tasks.serializers import (
    AlertSerializer,
    AutosaveSerializer,
    CommentSerializer,
    ContentSerializer,
    FeedbackSerializer,
    ReceiptSerializer,
    ReferenceSerializer,
    TaskContextSerializer,
    TaskSerializer,
    TypedSerializer,
    VerdictSerializer,
)
from benchwright.api.fields import VerbatimField
from benchwright.api.views import ApiView
from benchwright.models import Role
from curation.models import Query
from curation.privacy.api import ReasonSerializer


class TaskView(ApiView):
    role = Role.ANNOTATOR

    @property
    def task(self) -> Task:
        return find_task(self.actor, self.kwargs["id"])


class KindSerializer(serializers.Serializer[None]):
    kind = serializers.ChoiceField(TaskKind.choices, required=False)


@extend_schema_serializer(component_name="Wish")
class NextTaskSerializer(KindSerializer):
    revisit = serializers.BooleanField(
        default=False, help_text="If there is no other task, offer one that you skipped."
    )


class NextTask(TaskView):
    serializer_class = TaskSerializer

    @extend_schema(request=NextTaskSerializer, responses={200: TaskSerializer, 204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Take a task, under a lease. Asking again returns the same one, and renews the lease."""
        task = queue.next_task(self.actor, self.project, **self.read(NextTaskSerializer))
        return self.answer(TaskContext(self.actor, task)) if task else Response(status=204)


class BacklogSerializer(serializers.Serializer[queue.Backlog]):
    available = serializers.IntegerField(help_text="The sum of skipped, reserved and fresh.")
    own_work = serializers.IntegerField()
    judged_already = serializers.IntegerField()
    for_curators = serializers.IntegerField()
    other_areas = serializers.IntegerField()
    held_by_others = serializers.IntegerField()
    skipped = serializers.IntegerField()
    reserved = serializers.IntegerField()
    fresh = serializers.IntegerField()


class QueueDetail(TaskView):
    @extend_schema(parameters=[KindSerializer], responses=BacklogSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The waiting tasks, counted by why you can or cannot take them."""
        project = self.project
        parameters = KindSerializer(data=request.query_params)
        parameters.is_valid(raise_exception=True)
        found = queue.backlog_of(self.actor, project, **parameters.validated_data)
        return Response(BacklogSerializer(found).data)


class OwnFeedback(TaskView):
    serializer_class = FeedbackSerializer

    def get(self, request: Request, slug: str) -> Response:
        """Your references that were sent back or dropped, and why. At most 50 of each."""
        return self.answer(feedback_for(self.actor, self.project))


class TaskDetail(TaskView):
    serializer_class = TaskContextSerializer

    def get(self, request: Request, id: int) -> Response:
        """All that the editor shows of a task that is yours."""
        return self.answer(task_context(self.actor, self.task))


class SaveSerializer(serializers.Serializer[None]):
    content = ContentSerializer()
    version = serializers.IntegerField(min_value=0, help_text="The one that you read; 0 for none.")
    client = serializers.CharField(
        default="", allow_blank=True, max_length=64, help_text="With the same one, none is stale."
    )


class SavedSerializer(serializers.Serializer[autosave.SaveResult]):
    version = serializers.IntegerField()
    held = serializers.BooleanField(help_text="Whether the task is still yours.")
    changed = ContentSerializer(allow_null=True, help_text="The query, if it has been edited.")


class TaskAutosave(ApiView):
    role = Role.ANNOTATOR
    serializer_class = AutosaveSerializer

    def get(self, request: Request, id: int) -> Response:
        """What you have saved for this task, and not submitted."""
        return self.answer(autosave_of(self.actor, self.find(Task.with_controls.all())))

    @extend_schema(request=SaveSerializer, responses=SavedSerializer)
    def put(self, request: Request, id: int) -> Response:
        """Save, and renew the lease. A stale save gets 409, with the other `content`."""
        task = self.find(Task.with_controls.all())
        saved = autosave.save_autosave(self.actor, task, **self.read(SaveSerializer))
        return Response(SavedSerializer(saved).data)

    def delete(self, request: Request, id: int) -> Response:
        autosave.discard_autosave(self.actor, self.find(Task.with_controls.all()))
        return Response(status=204)


class CheckTask(TaskView):
    queryset = Task.objects.none()
    pagination_class = None

    @extend_schema(request=TypedSerializer, responses=AlertSerializer(many=True))
    def post(self, request: Request, id: int) -> Response:
        """Run the checks on a reference, and store nothing."""
        alerts: Any = task_context(self.actor, self.task).alerts(self.read(TypedSerializer))
        return Response(AlertSerializer(alerts, many=True).data)


class OwnAnswerSerializer(serializers.Serializer[None]):
    answer = VerbatimField()


class AnswerTask(TaskView):
    serializer_class = TaskSerializer

    @extend_schema(request=OwnAnswerSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Give your own answer as a verifier, and see the reference."""
        task = self.task
        give_own_answer(self.actor, task, **self.read(OwnAnswerSerializer))
        return self.answer(TaskContext(self.actor, task))


class SubmitTask(TaskView):
    serializer_class = ReceiptSerializer

    @extend_schema(
        request=PolymorphicProxySerializer(
            "Submission", [ReferenceSerializer, VerdictSerializer], resource_type_field_name=None
        )
    )
    def post(self, request: Request, id: int) -> Response:
        """Finish a task. A stale or lost one gets 409, and a repeat is harmless."""
        task = self.task
        if task.kind == TaskKind.WRITE:
            given = self.read(ReferenceSerializer, VerdictSerializer)
            return self.answer(submitting.submit_reference(self.actor, task, **given))
        given = self.read(VerdictSerializer, ReferenceSerializer)
        return self.answer(submitting.submit_verdict(self.actor, task, **given))


class SkipTask(TaskView):
    @extend_schema(request=ReasonSerializer, responses={204: None})
    def post(self, request: Request, id: int) -> Response:
        """Give a task back for someone else."""
        queue.skip_task(self.actor, self.task, **self.read(ReasonSerializer))
        return Response(status=204)


class ReportTask(TaskView):
    serializer_class = ReceiptSerializer

    @extend_schema(request=ReasonSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Tell a curator that the question cannot be answered, and why."""
        task = self.task
        return self.answer(submitting.report_task(self.actor, task, **self.read(ReasonSerializer)))


class QueryComments(ApiView):
    @extend_schema(request=CommentSerializer, responses={204: None})
    def post(self, request: Request, id: int) -> Response:
        """Add to the query's thread, which `queries/{id}/` shows."""
        add_comment(self.actor, self.find(Query.objects.all()), **self.read(CommentSerializer))
        return Response(status=204)


class TaskComments(ApiView):
    role = Role.ANNOTATOR

    @extend_schema(request=CommentSerializer, responses={204: None})
    def post(self, request: Request, id: int) -> Response:
        """Add to the thread of a task that is or was yours, which `tasks/{id}/` shows."""
        task = self.find(Task.with_controls.all())
        add_comment(self.actor, task.query, task=task, **self.read(CommentSerializer))
        return Response(status=204)
