from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.fields import CountField
from benchwright.api.views import ApiView, ListView
from benchwright.jobs.api import JobView
from benchwright.models import Job
from curation.asking.spending import bill, spent_on
from curation.models import Answer


class AskingSerializer(serializers.Serializer[None]):
    sample = CountField(help_text="Ask about this many queries only.")
    budget = serializers.FloatField(default=None, allow_null=True, help_text="The most to spend.")
    retry = serializers.BooleanField(default=False, help_text="Pay again for useless replies.")


class DryRunSerializer(AskingSerializer):
    dry_run = serializers.BooleanField(default=False, help_text="Estimate, and call nothing.")


class AskingView(JobView):
    def run_stage(
        self,
        form: type[serializers.Serializer[None]],
        start: Callable[..., Job],
        estimate: Callable[..., dict[str, Any]],
    ) -> Response:
        project, how = self.project, self.read(form)
        if how.pop("dry_run"):
            return Response(estimate(self.actor, project, **how))
        return self.answer(start(self.actor, project, **how), 202)


class FailureSerializer(serializers.ModelSerializer[Answer]):
    class Meta:
        model = Answer
        fields = ["query", "model", "purpose", "status", "reason", "text", "job", "created_at"]


class Failures(ListView):
    """Replies that are not complete, and that no later try has replaced."""

    serializer_class = FailureSerializer
    queryset = Answer.objects.none()
    filterset_fields = ["model", "purpose", "status"]

    def rows(self) -> QuerySet[Answer]:
        return self.project.answers.incomplete()


class Spending(ApiView):
    @extend_schema(responses={200: dict})
    def get(self, request: Request, slug: str) -> Response:
        """The calls, tokens and cost of the project's stored replies."""
        return Response(bill(spent_on(self.project.answers.all())))
