from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.access import find_project, require_admin
from benchwright.accounts import actions
from benchwright.api.views import ApiView, ListView
from benchwright.models import ApiToken, Role, User


class UserSerializer(serializers.ModelSerializer[User]):
    name = serializers.CharField(source="username")
    admin = serializers.BooleanField(source="is_superuser")
    active = serializers.BooleanField(source="is_active")

    class Meta:
        model = User
        fields = ["id", "name", "admin", "active"]


class NewUserSerializer(serializers.Serializer[None]):
    name = serializers.CharField()
    project = serializers.CharField(required=False)
    role = serializers.ChoiceField(Role.choices, default=Role.ANNOTATOR)
    admin = serializers.BooleanField(default=False)


class CredentialsSerializer(serializers.Serializer[None]):
    token = serializers.CharField()
    invite_url = serializers.URLField()


class ResetLinkSerializer(serializers.Serializer[None]):
    invite_url = serializers.URLField()


class TokenSerializer(serializers.ModelSerializer[ApiToken]):
    class Meta:
        model = ApiToken
        fields = ["id", "created_at"]


class NewTokenSerializer(serializers.Serializer[None]):
    token = serializers.CharField()


class Me(ApiView):
    serializer_class = UserSerializer

    def get(self, request: Request) -> Response:
        """The caller's account."""
        return self.answer(self.actor.person)


class Users(ListView):
    """Accounts, for administrators."""

    serializer_class = UserSerializer
    queryset = User.objects.none()

    def rows(self) -> QuerySet[User]:
        require_admin(self.actor)
        return User.objects.order_by("username")

    @extend_schema(request=NewUserSerializer, responses={201: CredentialsSerializer})
    def post(self, request: Request) -> Response:
        """Add an account, or give a known one a role. The secrets are shown only here."""
        require_admin(self.actor)
        fields = self.read(NewUserSerializer)
        if "project" in fields:
            fields["project"] = find_project(self.actor, fields["project"])
        credentials = actions.add_user(self.actor, **fields)
        link = credentials.password_link(request)
        return Response({"token": credentials.token, "invite_url": link}, status=201)


class DisableUser(ApiView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, name: str) -> Response:
        """End an account's password, tokens and sessions. Adding it again enables it."""
        require_admin(self.actor)
        actions.disable_user(self.actor, actions.find_user(name))
        return Response(status=204)


class ResetUser(ApiView):
    @extend_schema(request=None, responses={200: ResetLinkSerializer})
    def post(self, request: Request, name: str) -> Response:
        """End an account's password, tokens and sessions, and get a link to set a new password."""
        require_admin(self.actor)
        path = actions.reset_user(self.actor, actions.find_user(name))
        return Response({"invite_url": actions.public_url(request, path)})


class Tokens(ListView):
    """The caller's API tokens."""

    serializer_class = TokenSerializer
    queryset = ApiToken.objects.none()

    def rows(self) -> QuerySet[ApiToken]:
        return self.actor.person.tokens.order_by("pk")

    @extend_schema(request=None, responses={201: NewTokenSerializer})
    def post(self, request: Request) -> Response:
        return Response({"token": actions.create_token(self.actor, self.actor.person)}, status=201)


class Token(ApiView):
    serializer_class = TokenSerializer

    def delete(self, request: Request, id: int) -> Response:
        """Revoke one of the caller's tokens."""
        actions.revoke_token(self.actor, id)
        return Response(status=204)
