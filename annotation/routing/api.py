from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.routing import actions
from benchwright.api.fields import CountField
from benchwright.jobs.api import JobSerializer, JobView
from curation.difficulty.api import PanelSerializer
from curation.sources.api import LogSerializer, UploadView


class RouteSerializer(serializers.Serializer[None]):
    limit = CountField(help_text="The hardest this many, taking the categories in turn.")
    unscored = serializers.BooleanField(default=False, help_text="Also those with no score.")


class RunSerializer(LogSerializer, PanelSerializer):
    pass


class Route(JobView):
    @extend_schema(request=RouteSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Make tasks for the annotators."""
        job = actions.route(self.actor, self.project, **self.read(RouteSerializer))
        return self.answer(job, 202)


class Run(UploadView):
    @extend_schema(request=RunSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Ingest, dedup, classify, difficulty and route, as one job."""
        return self.answer(actions.run(self.actor, self.project, **self.read(RunSerializer)), 202)
