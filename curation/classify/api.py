from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.views import ApiView
from benchwright.jobs.api import JobSerializer, JobView
from benchwright.models import Role
from curation.classify.actions import classify
from curation.classify.taxonomy import TaxonomySerializer, dump_taxonomy


class Classify(JobView):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Give unlabelled queries a category."""
        return self.answer(classify(self.actor, self.project), 202)


class Taxonomy(ApiView):
    role = Role.ANNOTATOR
    serializer_class = TaxonomySerializer

    def get(self, request: Request, slug: str) -> Response:
        """The project's categories, in the form that `init --taxonomy` reads."""
        return Response(dump_taxonomy(self.project))
