from django.utils.translation import gettext as _
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed

from benchwright.accounts.actions import hash_secret
from benchwright.models import ApiToken, User


class TokenAuthentication(authentication.TokenAuthentication):
    """DRF's header format, checked against hashes."""

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        token = ApiToken.objects.select_related("user").filter(sha256=hash_secret(key)).first()
        if token is None or not token.user.is_active:
            raise AuthenticationFailed(_("The token is not valid."))
        return token.user, token
