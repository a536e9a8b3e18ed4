from typing import Any

from django.db.models import Prefetch, QuerySet
from django_filters.rest_framework import DjangoFilterBackend
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.models import Skip, Task, TaskState
from annotation.routing import assigning
from annotation.routing.filters import TaskFilter, count_waiting, tasks_of
from benchwright.accounts.actions import find_user
from benchwright.api.views import ApiView, ListView
from curation.queries.api import SelectionSerializer


class SkipSerializer(serializers.ModelSerializer[Skip]):
    user = serializers.CharField(source="user.username")

    class Meta:
        model = Skip
        fields = ["user", "reason"]


class ListedTaskSerializer(serializers.ModelSerializer[Task]):
    question = serializers.CharField(source="query.revision.question")
    category = serializers.CharField(source="query.revision.category")
    holder = serializers.CharField(source="holder_name", allow_null=True)
    skips = SkipSerializer(many=True, source="skipped")

    class Meta:
        model = Task
        fields = [
            *("id", "kind", "state", "query", "question", "category", "round", "priority"),
            *("holder", "lease_ends_at", "finished_at", "skips"),
        ]


class AssignSerializer(SelectionSerializer):
    to = serializers.CharField(allow_null=True, help_text="A member; null opens them to all.")


class CountSerializer(serializers.Serializer[None]):
    tasks = serializers.IntegerField()


class _InProject(DjangoFilterBackend):
    def get_filterset_kwargs(self, request: Any, queryset: Any, view: Any) -> dict[str, Any]:
        return {**super().get_filterset_kwargs(request, queryset, view), "project": view.project}


def with_relations(tasks: QuerySet[Task]) -> QuerySet[Task]:
    skips = Prefetch("skips", Skip.objects.select_related("user"), to_attr="skipped")
    own = [field.name for field in Task._meta.concrete_fields]
    others = ("query__revision__question", "query__revision__category")
    return tasks.select_related("query__revision").only(*own, *others).prefetch_related(skips)


class Tasks(ListView):
    """All tasks and who holds them, for curators."""

    serializer_class = ListedTaskSerializer
    queryset = Task.objects.none()
    filter_backends = [_InProject]
    filterset_class = TaskFilter

    def rows(self) -> QuerySet[Task]:
        return with_relations(tasks_of(self.actor, self.project))

    def known_count(self) -> int:
        ended = [TaskState.DONE, TaskState.CANCELLED]
        return count_waiting(self.project) + self.rows().filter(state__in=ended).count()


class AssignTasks(ApiView):
    serializer_class = CountSerializer

    @extend_schema(request=AssignSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Reserve open tasks for one member, for three days."""
        project = self.project
        given = self.read(AssignSerializer)
        user = find_user(given["to"]) if given["to"] else None
        return self.answer(
            {"tasks": assigning.assign_tasks(self.actor, project, given["ids"], user)}
        )


class PutFirst(ApiView):
    serializer_class = CountSerializer

    @extend_schema(request=SelectionSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Move open tasks to the head of the queue."""
        project = self.project
        count = assigning.put_first(self.actor, project, **self.read(SelectionSerializer))
        return self.answer({"tasks": count})
