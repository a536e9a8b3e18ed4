"""API routes for a project's members, invitations, progress and policy."""

from dataclasses import asdict

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.models import JoinLink, Policy
from annotation.team import actions
from annotation.team.policy import set_policy
from annotation.team.progress import Progress, progress_of
from annotation.team.reverifying import Reverification, preview_reverification, reverify
from benchwright.accounts.actions import find_user, public_url
from benchwright.api.fields import NamesField, VerbatimField
from benchwright.api.schema import schema_of
from benchwright.api.views import ApiView, ListView
from benchwright.models import Membership, Role, User
from benchwright.projects.actions import remove_member


class MemberSerializer(serializers.ModelSerializer[Membership]):
    name = serializers.CharField(source="user.username", read_only=True)
    active = serializers.BooleanField(source="user.is_active", read_only=True)
    role = serializers.ChoiceField(Role.choices, required=False)
    areas = NamesField(help_text="Categories or subcategories. Empty for all.")
    languages = NamesField(help_text="Such as zh and en. Empty for all.")

    class Meta:
        model = Membership
        fields = ["name", "active", "role", "areas", "languages"]


class Members(ListView):
    serializer_class = MemberSerializer
    queryset = Membership.objects.none()

    def rows(self) -> QuerySet[Membership]:
        return self.project.memberships.select_related("user")


class Member(ApiView):
    serializer_class = MemberSerializer

    def put(self, request: Request, slug: str, name: str) -> Response:
        """Add an existing account, or change a member. What is not given stays as it is."""
        project = self.project
        given = self.read(MemberSerializer)
        return self.answer(actions.set_member(self.actor, project, find_user(name), **given))

    def delete(self, request: Request, slug: str, name: str) -> Response:
        remove_member(self.actor, self.project, find_user(name, or_disabled=True))
        return Response(status=204)


class JoinLinkSerializer(serializers.ModelSerializer[JoinLink]):
    role = serializers.ChoiceField(Role.choices, required=False)
    areas = NamesField()
    languages = NamesField()

    class Meta:
        model = JoinLink
        fields = ["id", "note", "role", "areas", "languages", "expires_at"]
        read_only_fields = ["expires_at"]


class NewLinkSerializer(JoinLinkSerializer):
    url = serializers.CharField(help_text="Shown only now.")

    class Meta(JoinLinkSerializer.Meta):
        fields = [*JoinLinkSerializer.Meta.fields, "url"]


class Invitations(ListView):
    """The links that have not been used."""

    serializer_class = JoinLinkSerializer
    queryset = JoinLink.objects.none()

    def rows(self) -> QuerySet[JoinLink]:
        return actions.open_links(self.project)

    @extend_schema(responses={201: NewLinkSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Make a link with which one person can join, with an account or without."""
        invited = actions.create_join_link(
            self.actor, self.project, **self.read(JoinLinkSerializer)
        )
        url = public_url(request, invited.path)
        return Response({**JoinLinkSerializer(invited.link).data, "url": url}, 201)


class Invitation(ApiView):
    serializer_class = JoinLinkSerializer

    def delete(self, request: Request, slug: str, id: int) -> Response:
        actions.revoke_link(self.actor, self.project, id)
        return Response(status=204)


class ProgressDetail(ApiView):
    @extend_schema(responses={200: schema_of(Progress)})
    def get(self, request: Request, slug: str) -> Response:
        """The backlog and time left, each person's work, and agreement between verifiers."""
        return Response(asdict(progress_of(self.project)))


class ReverifySerializer(serializers.Serializer[None]):
    member = serializers.CharField(
        default="", help_text="Without one: the items with fewer verifiers than the policy wants."
    )


class Reverify(ApiView):
    @extend_schema(parameters=[ReverifySerializer], responses={200: schema_of(Reverification)})
    def get(self, request: Request, slug: str) -> Response:
        """What a POST would reopen, and the sets and releases that hold it."""
        project = self.project
        user = _member(**self.read_filters(ReverifySerializer))
        return Response(asdict(preview_reverification(self.actor, project, user)))

    @extend_schema(request=ReverifySerializer, responses={200: schema_of(Reverification)})
    def post(self, request: Request, slug: str) -> Response:
        """Reopen, for others, what rests on the word of a member, or of one who was removed."""
        project = self.project
        user = _member(**self.read(ReverifySerializer))
        return Response(asdict(reverify(self.actor, project, user)))


def _member(member: str) -> User | None:
    return find_user(member, or_disabled=True) if member else None


class PolicySerializer(serializers.ModelSerializer[Policy]):
    guidelines = VerbatimField(required=False)
    needs_evidence = NamesField()
    needs_criteria = NamesField()
    blocking = NamesField()
    private_hosts = NamesField()
    shown_metadata = NamesField()

    class Meta:
        model = Policy
        fields = [
            *("guidelines", "verifiers", "answer_first", "needs_evidence", "blocking"),
            *("model", "fetch", "private_hosts", "shown_metadata"),
            *("second_verifier", "controls", "entry_controls", "needs_criteria"),
        ]


class PolicyDetail(ApiView):
    serializer_class = PolicySerializer

    def get(self, request: Request, slug: str) -> Response:
        """How the project's references are written and checked."""
        return self.answer(Policy.of(self.project))

    def patch(self, request: Request, slug: str) -> Response:
        """Only an administrator can change `fetch` and `private_hosts`."""
        return self.answer(set_policy(self.actor, self.project, **self.read(PolicySerializer)))
