from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.schema import schema_of
from benchwright.api.views import ApiView
from benchwright.judging.raters import HUMAN
from evaluation.agreement.study import DetailedAgreement, Survey, agreement, survey


class AgreementSerializer(serializers.Serializer[None]):
    rater = serializers.CharField(default="", help_text="Every judge, if left out.")
    against = serializers.CharField(default=HUMAN)
    without_reference = serializers.BooleanField(default=False)


class Agreement(ApiView):
    @extend_schema(
        parameters=[AgreementSerializer], responses={200: schema_of(Survey | DetailedAgreement)}
    )
    def get(self, request: Request, slug: str) -> Response:
        """From the ratings that there are. `judges/score/` has a judge make those it lacks."""
        project = self.project
        given = self.read_query(AgreementSerializer)
        if given["rater"]:
            return Response(agreement(self.actor, project, **given))
        return Response(survey(self.actor, project, given["against"]))
