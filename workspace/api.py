"""The API that spans the stages: the list of projects, a project's funnel, and one query."""

from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.editing.actions import edit_query
from annotation.tasks.comments import is_verifying, thread_of
from annotation.tasks.serializers import CommentSerializer, RevisionSerializer
from benchwright.access import require_admin, visible_projects
from benchwright.api.views import ApiView, ListView
from benchwright.models import Project, Role
from benchwright.projects.api import ProjectSerializer
from curation.classify.actions import init_project
from curation.difficulty.replies import replies_to
from curation.funnel import Funnel, funnel_of
from curation.models import Drop, Query, Rating
from curation.queries.serializers import ItemContentSerializer, QuerySerializer


class NewProjectSerializer(serializers.Serializer[None]):
    slug = serializers.CharField()
    name = serializers.CharField(default="", allow_blank=True)
    taxonomy = serializers.JSONField(
        default=None,
        allow_null=True,
        help_text='"general", "alignbench", or a taxonomy of your own.',
    )


class Projects(ListView):
    """The projects that the caller is a member of."""

    serializer_class = ProjectSerializer
    queryset = Project.objects.none()

    def rows(self) -> QuerySet[Project]:
        return visible_projects(self.actor)

    @extend_schema(request=NewProjectSerializer, responses={201: ProjectSerializer})
    def post(self, request: Request) -> Response:
        """Create a project. For administrators."""
        require_admin(self.actor)
        return self.answer(init_project(self.actor, **self.read(NewProjectSerializer)), 201)


class StatusSerializer(serializers.Serializer[None]):
    """read = added + known + rejected, and added = kept + dropped."""

    project = serializers.CharField()
    read = serializers.IntegerField()
    added = serializers.IntegerField()
    known = serializers.IntegerField()
    rejected = serializers.IntegerField()
    written = serializers.IntegerField(help_text="Of the added: by members, not from a log.")
    kept = serializers.IntegerField()
    dropped = serializers.IntegerField()
    routed = serializers.IntegerField()
    verified = serializers.IntegerField()
    dropped_by_reason = serializers.DictField(child=serializers.IntegerField())
    kept_by_stage = serializers.DictField(child=serializers.IntegerField())
    releases = serializers.ListField(child=serializers.CharField(), help_text="Newest first.")


def status_of(project: Project, funnel: Funnel) -> dict[str, Any]:
    """What `StatusSerializer` describes."""
    sums = {name: getattr(funnel, name) for name in ("kept", "dropped", "routed", "verified")}
    releases = list(project.releases.values_list("version", flat=True))
    return {"project": project.slug, **asdict(funnel), **sums, "releases": releases}


class Status(ApiView):
    role = Role.ANNOTATOR
    serializer_class = StatusSerializer

    def get(self, request: Request, slug: str) -> Response:
        """The funnel."""
        return self.answer(status_of(self.project, funnel_of(self.project)))


class DropSerializer(serializers.ModelSerializer[Drop]):
    user = serializers.CharField(source="user.username", allow_null=True)

    class Meta:
        model = Drop
        fields = [
            "reason",
            "match",
            "score",
            "note",
            "by_machine",
            "user",
            "created_at",
            "undone_at",
        ]


class RatingSerializer(serializers.ModelSerializer[Rating]):
    class Meta:
        model = Rating
        fields = [
            "rater",
            "basis",
            "outcome",
            "score",
            "max_score",
            "dimensions",
            "reasons",
            "prompt",
        ]


class ReplySerializer(serializers.Serializer[Any]):
    model = serializers.CharField()
    status = serializers.CharField(source="answer.status", allow_null=True)
    answer = serializers.CharField(source="answer.text", allow_null=True)
    reason = serializers.CharField(source="answer.reason", allow_null=True)
    reasoning = serializers.CharField(source="answer.reasoning", allow_null=True)
    ratings = RatingSerializer(many=True)


class StorySerializer(QuerySerializer):
    revisions = serializers.SerializerMethodField(help_text="Empty while you are its verifier.")
    comments = serializers.SerializerMethodField()
    drops = DropSerializer(many=True)
    answers = serializers.SerializerMethodField()
    releases = serializers.SerializerMethodField()

    class Meta(QuerySerializer.Meta):
        fields = [
            *QuerySerializer.Meta.fields,
            *("revisions", "comments", "drops", "answers", "releases"),
        ]

    @extend_schema_field(RevisionSerializer(many=True))
    def get_revisions(self, query: Query) -> Any:
        # A verifier must not learn who wrote the reference, or what others said of it.
        if is_verifying(self.context["view"].actor, query):
            return []
        return RevisionSerializer(query.revisions.all(), many=True).data

    @extend_schema_field(CommentSerializer(many=True))
    def get_comments(self, query: Query) -> Any:
        thread = thread_of(self.context["view"].actor, query, named=True)
        return [CommentSerializer(comment).data for comment in thread]

    @extend_schema_field(ReplySerializer(many=True))
    def get_answers(self, query: Query) -> Any:
        return ReplySerializer(replies_to(query), many=True).data

    def get_releases(self, query: Query) -> list[str]:
        return list(query.release_items.values_list("release__version", flat=True))


class EditSerializer(ItemContentSerializer):
    revision = serializers.IntegerField(help_text="The revision that you read. Required.")


class QueryDetail(ApiView):
    serializer_class = StorySerializer

    def get(self, request: Request, id: int) -> Response:
        """A query with its revisions, reviews, drops, answers and releases."""
        return self.answer(self.find(Query.objects.all()))

    @extend_schema(request=EditSerializer)
    def patch(self, request: Request, id: int) -> Response:
        """Add a revision, which voids the verification. A stale `revision` gets 409."""
        query = self.find(Query.objects.all())
        return self.answer(edit_query(self.actor, query, **self.read(EditSerializer)))
