"""Adding, resetting and disabling accounts, and their tokens and password links."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator
from django.db import transaction
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require_admin, role_in
from benchwright.accounts.throttling import clear_attempts
from benchwright.database.locks import lock_site
from benchwright.errors import Conflict, Forbidden, NotFound, Refused
from benchwright.models import ApiToken, EntryPoint, Invitation, Project, Role, User
from benchwright.projects.actions import set_role

# Of a password link, and of an invitation to a project.
LINK_LIFETIME = timedelta(days=7)


@dataclass(frozen=True)
class Credentials:
    """A token and a password link. They are shown once, as only their hashes are stored."""

    user: User
    created: bool
    token: str
    password_link_path: str

    def password_link(self, request: HttpRequest) -> str:
        return public_url(request, self.password_link_path)


def public_url(request: HttpRequest, path: str) -> str:
    # Behind a proxy, the request knows neither the public host nor the scheme.
    if settings.PUBLIC_URL:
        return f"{settings.BASE_URL}{path}"
    return request.build_absolute_uri(path)


def hash_secret(secret: str) -> str:
    # The secrets are 256 random bits, so a fast hash is enough.
    return hashlib.sha256(secret.encode()).hexdigest()


def find_user(name: str, *, or_disabled: bool = False) -> User:
    user = User.named(name)
    if user is None:
        raise NotFound(_("There is no account “%(name)s”.") % {"name": name})
    if not (user.is_active or or_disabled):
        message = _("The account “%(name)s” is disabled. An administrator can add it again.")
        raise NotFound(message % {"name": name})
    return user


@transaction.atomic
def create_account(actor: Actor, name: str) -> User:
    """Find the account of that name, or create one with no password, token or role."""
    lock_site()
    require_admin(actor)
    user = User.objects.filter(username=User.normalize_username(name)).first()
    if user is None:
        user = new_account(name)
        audit(actor, None, "user.add", user=user.pk)
    return user


def new_account(name: str) -> User:
    """Create the row. The caller checks permission, and writes the audit row."""
    name = User.normalize_username(name)
    try:
        UnicodeUsernameValidator()(name)
        MaxLengthValidator(150)(name)
    except ValidationError:
        raise Refused(_("A user name has 1 to 150 letters, digits or @ . + - _.")) from None
    if existing := User.named(name):
        raise Conflict(_("There is already an account “%(name)s”.") % {"name": existing.username})
    return User.objects.create_user(name)


@transaction.atomic
def add_user(
    actor: Actor,
    name: str,
    *,
    project: Project | None = None,
    role: Role = Role.ANNOTATOR,
    admin: bool = False,
) -> Credentials:
    """Create an account with no password, or give a known one the role. Takes no right away."""
    lock_site()
    created = not User.objects.filter(username=User.normalize_username(name)).exists()
    user = create_account(actor, name)
    if not user.is_active:
        user.is_active = True
        user.save(update_fields=["is_active"])
        audit(actor, None, "user.enable", user=user.pk)
    if admin and not user.is_superuser:
        user.is_superuser = True
        user.save(update_fields=["is_superuser"])
        audit(actor, None, "user.make_admin", user=user.pk)
    if project and not project.memberships.filter(user=user, role=Role.CURATOR).exists():
        set_role(actor, project, user, role)
    return Credentials(user, created, create_token(actor, user), _create_password_link(actor, user))


@transaction.atomic
def disable_user(actor: Actor, user: User) -> None:
    """Revoke its credentials and its administrator's rights. Its work and its name stay."""
    lock_site()
    require_admin(actor)
    if actor.user == user:
        raise Refused(_("You cannot disable your own account."))
    user.is_active = False
    user.is_superuser = False
    _revoke_credentials(user)
    audit(actor, None, "user.disable", user=user.pk)


@transaction.atomic
def reset_user(actor: Actor, user: User) -> str:
    """End the account's password, sessions and tokens. Returns a new password link's path."""
    lock_site()
    require_admin(actor)
    if actor.user == user:
        raise Refused(_("Change your own password on the page of your account."))
    _revoke_credentials(user)
    audit(actor, None, "user.reset", user=user.pk)
    return _create_password_link(actor, user)


def _revoke_credentials(user: User) -> None:
    # Sessions hold a hash of the password, and end with it.
    user.set_unusable_password()
    user.save()
    user.tokens.all().delete()
    user.invitations.all().delete()


@transaction.atomic
def create_token(actor: Actor, user: User) -> str:
    lock_site()
    if actor.user != user:
        require_admin(actor)
    secret = f"bw_{secrets.token_urlsafe(32)}"
    token = ApiToken.objects.create(user=user, sha256=hash_secret(secret))
    audit(actor, None, "token.create", user=user.pk, token=token.pk)
    return secret


@transaction.atomic
def revoke_token(actor: Actor, token_id: int) -> None:
    lock_site()
    deleted, _rows = ApiToken.objects.filter(pk=token_id, user=actor.person).delete()
    if not deleted:
        raise NotFound(_("Not found."))
    audit(actor, None, "token.revoke", token=token_id)


def _create_password_link(actor: Actor, user: User) -> str:
    """Returns its path."""
    secret = secrets.token_urlsafe(32)
    link = Invitation.objects.create(
        user=user, sha256=hash_secret(secret), expires_at=timezone.now() + LINK_LIFETIME
    )
    audit(actor, None, "invitation.create", user=user.pk, invitation=link.pk)
    return reverse("password_link", args=[secret])


def user_of_password_link(secret: str) -> User:
    user = User.objects.filter(
        invitations__sha256=hash_secret(secret),
        invitations__expires_at__gt=timezone.now(),
        is_active=True,
    ).first()
    if user is None:
        raise NotFound(_("This password link was used or has expired; ask for a new one."))
    return user


@transaction.atomic
def use_password_link(secret: str, password: str) -> User:
    lock_site()
    user = user_of_password_link(secret)
    set_password(Actor(user, EntryPoint.PAGE), user, password)
    return user


@transaction.atomic
def set_password(actor: Actor, user: User, password: str) -> None:
    lock_site()
    if actor.user != user:
        require_admin(actor)
    user.set_password(password)
    user.save(update_fields=["password"])
    user.invitations.all().delete()
    clear_attempts(user.username)
    audit(actor, None, "user.set_password", user=user.pk)


def curator_named(name: str, project: Project) -> Actor:
    """For a command that acts in a person's name."""
    actor = Actor(find_user(name), EntryPoint.COMMAND)
    if role_in(actor, project) != Role.CURATOR:
        raise Forbidden(f"{name} is not a curator of {project.slug}.")
    return actor
