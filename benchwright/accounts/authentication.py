from django.utils.translation import gettext as _
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed

from benchwright.accounts.actions import hash_secret
from benchwright.lookups import row_where
from benchwright.models import ApiToken, User


class TokenAuthentication(authentication.TokenAuthentication):
    """DRF's header format, checked against hashes."""

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        token = row_where(ApiToken, sha256=hash_secret(key))
        user = row_where(User, id=token.user_id) if token else None
        if not (token and user and user.is_active):
            raise AuthenticationFailed(_("The token is not valid."))
        return user, token
