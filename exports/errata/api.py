from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.views import ListView
from exports.errata.actions import errata_of, open_erratum
from exports.errata.mending import status_of
from exports.models import Erratum
from exports.releases.lineage import find_release


class ErratumSerializer(serializers.ModelSerializer[Erratum]):
    version = serializers.CharField(source="item.release.version")
    question_id = serializers.JSONField(source="item.item.question_id")
    query = serializers.IntegerField(source="item.query_id")
    stage = serializers.CharField(source="item.query.stage", help_text="Its query's.")
    user = serializers.CharField(source="user.username", allow_null=True)
    mended_in = serializers.SerializerMethodField(
        help_text="The version that has another question or reference, which people have verified."
    )
    changed_in = serializers.SerializerMethodField(
        help_text="While it is not mended, a version that has another question or reference."
    )
    unchanged = serializers.SerializerMethodField(
        help_text="It was verified again, with the same question and reference."
    )

    class Meta:
        model = Erratum
        fields = [
            *("id", "version", "question_id", "text", "query", "stage", "mended_in"),
            *("changed_in", "unchanged", "user", "created_at"),
        ]

    def get_mended_in(self, erratum: Erratum) -> str | None:
        return status_of(erratum).mended_in

    def get_changed_in(self, erratum: Erratum) -> str | None:
        return status_of(erratum).changed_in

    def get_unchanged(self, erratum: Erratum) -> bool:
        return status_of(erratum).unchanged


class NewErratumSerializer(serializers.Serializer[None]):
    version = serializers.CharField()
    question_id = serializers.CharField()
    text = serializers.CharField(help_text="What is wrong.")


class Errata(ListView):
    serializer_class = ErratumSerializer
    queryset = Erratum.objects.none()

    def rows(self) -> QuerySet[Erratum]:
        return errata_of(self.project)

    @extend_schema(request=NewErratumSerializer, responses={201: ErratumSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Open a task to mend a released item. The release stays as it is."""
        project = self.project
        given = self.read(NewErratumSerializer)
        release = find_release(project, given.pop("version"))
        return self.answer(open_erratum(self.actor, release, **given), 201)
