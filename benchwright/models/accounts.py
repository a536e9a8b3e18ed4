from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    """An account. `is_superuser` marks an administrator."""

    @classmethod
    def named(cls, name: str) -> "User | None":
        """The account of that name, in any case: no two accounts differ in case alone."""
        return cls.objects.filter(username__iexact=cls.normalize_username(name)).first()


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    sha256 = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)


class Invitation(models.Model):
    """A password link: a single-use link with which a person chooses their password.

    It is not an invitation to a project, which is a `JoinLink`. The older word stays in this
    model's and its table's name, the URL's path, the audit action `invitation.create` and the JSON
    key `invite_url`, because those are stored or public.
    """

    user = models.ForeignKey(User, models.CASCADE, related_name="invitations")
    sha256 = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


class SignInAttempt(models.Model):
    """A sign-in that failed, or is under way."""

    name = models.CharField(max_length=64, db_index=True, help_text="A keyed hash of it.")
    address = models.CharField(max_length=64, db_index=True)
    at = models.DateTimeField(db_index=True)
