from typing import TypedDict

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.schema import schema_of
from benchwright.api.views import ApiView, FileView
from benchwright.models import Role
from curation.sources.options import FilesSerializer
from evaluation.models import SubmissionRules
from evaluation.submissions import actions
from evaluation.submissions.reports import SubmissionReport, SubmissionSummary, report, summary
from exports.releases.lineage import find_release


class SubmitAnswersSerializer(FilesSerializer):
    version = serializers.CharField()
    model = serializers.CharField(default="", allow_blank=True, help_text="Else the file's.")


class SubmissionRulesSerializer(serializers.ModelSerializer[SubmissionRules]):
    class Meta:
        model = SubmissionRules
        fields = actions.RULES


class SubmissionPage(TypedDict):
    count: int
    next: str | None
    previous: str | None
    results: list[SubmissionSummary]


class Submissions(ApiView):
    role = Role.ANNOTATOR
    parser_classes = [MultiPartParser]

    @extend_schema(
        operation_id="projects_submissions_list", responses={200: schema_of(SubmissionPage)}
    )
    def get(self, request: Request, slug: str) -> Response:
        """The caller's submissions. A curator gets everybody's."""
        page = self.paginate_queryset(actions.submissions_for(self.actor, self.project)) or []
        return self.get_paginated_response([summary(self.actor, each) for each in page])

    @extend_schema(request=SubmitAnswersSerializer, responses={202: schema_of(SubmissionSummary)})
    def post(self, request: Request, slug: str) -> Response:
        """Send a model's answers. A refusal lists the `missing`, `repeated` and `unknown` ids."""
        submission = actions.submit(self.actor, self.project, **self.read(SubmitAnswersSerializer))
        return Response(summary(self.actor, submission), 202)


class SubmissionDetail(ApiView):
    role = Role.ANNOTATOR

    @extend_schema(responses={200: schema_of(SubmissionReport)})
    def get(self, request: Request, slug: str, id: int) -> Response:
        """Poll this until `state` is done, when it has `scores` and `answers`."""
        return Response(report(self.actor, actions.find_submission(self.actor, self.project, id)))


class Rules(ApiView):
    serializer_class = SubmissionRulesSerializer

    def get(self, request: Request, slug: str) -> Response:
        return self.answer(SubmissionRules.of(self.project))

    def patch(self, request: Request, slug: str) -> Response:
        project = self.project
        changes = self.read(SubmissionRulesSerializer)
        return self.answer(actions.set_rules(self.actor, project, **changes))


class Questions(FileView):
    role = Role.ANNOTATOR

    @extend_schema(responses={(200, "application/jsonl"): str})
    def get(self, request: Request, slug: str, version: str) -> HttpResponse:
        """The questions to answer, with no references."""
        return actions.download_questions(self.actor, find_release(self.project, version))
