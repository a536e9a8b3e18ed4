from django.db.models import Exists, OuterRef, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.controls import actions
from annotation.models import Control
from benchwright.api.fields import CountField
from benchwright.api.views import ApiView, ListView
from benchwright.chunks import MAX_COUNT
from benchwright.models import Project
from curation.models import Query


def controls_of(project: Project) -> QuerySet[Control]:
    """The newest first, each with `is_sound`."""
    is_sound = Exists(Control.objects.sound().filter(pk=OuterRef("pk")))
    return project.controls.select_related("revision").annotate(is_sound=is_sound).order_by("-pk")


class ControlSerializer(serializers.ModelSerializer[Control]):
    question = serializers.CharField(source="revision.posed")
    reference = serializers.CharField(source="content.reference", help_text="As it is shown.")
    original = serializers.CharField(source="revision.reference", help_text="Before any planting.")
    state = serializers.CharField(help_text="proposed, approved or retired.")
    sound = serializers.BooleanField(
        source="is_sound", default=True, help_text="False once its item is edited or reopened."
    )

    class Meta:
        model = Control
        fields = [
            "id",
            "query",
            "flawed",
            "state",
            "sound",
            "question",
            "reference",
            "original",
            "note",
        ]


class Controls(ListView):
    """References that are known to be right or flawed."""

    serializer_class = ControlSerializer
    queryset = Control.objects.none()

    def rows(self) -> QuerySet[Control]:
        return controls_of(self.project)


class ProposalSerializer(serializers.Serializer[None]):
    count = serializers.IntegerField(default=20, min_value=1, max_value=actions.MOST_AT_ONCE)


class ProposeControls(ApiView):
    queryset = Control.objects.none()
    pagination_class = None

    @extend_schema(request=ProposalSerializer, responses={201: ControlSerializer(many=True)})
    def post(self, request: Request, slug: str) -> Response:
        """Make controls of verified items, half with a planted flaw. They wait for approval."""
        project = self.project
        controls = actions.propose_controls(self.actor, project, **self.read(ProposalSerializer))
        return Response(ControlSerializer(controls, many=True).data, 201)


class ControlDecisionSerializer(serializers.Serializer[None]):
    ids = serializers.ListField(child=serializers.IntegerField(min_value=1, max_value=MAX_COUNT))
    approve = serializers.BooleanField(help_text="False retires them.")


class DecideControls(ApiView):
    @extend_schema(request=ControlDecisionSerializer, responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Approve or retire controls."""
        project = self.project
        actions.decide_controls(self.actor, project, **self.read(ControlDecisionSerializer))
        return Response(status=204)


class ControlMarkSerializer(serializers.Serializer[None]):
    flawed = serializers.BooleanField()
    note = serializers.CharField(default="", allow_blank=True, help_text="What is wrong.")
    revision = CountField(help_text="Its number. By default the current one.")


class MarkControl(ApiView):
    serializer_class = ControlSerializer

    @extend_schema(request=ControlMarkSerializer, responses={201: ControlSerializer})
    def post(self, request: Request, id: int) -> Response:
        """Use a reference as a control. A query whose current text is flawed is dropped."""
        query = self.find(Query.objects.all())
        control = actions.mark_control(self.actor, query, **self.read(ControlMarkSerializer))
        return self.answer(control, 201)
