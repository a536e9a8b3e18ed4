from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    """An account. `is_superuser` marks an administrator."""


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    sha256 = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)


class Invitation(models.Model):
    """A single-use link with which a person chooses their password."""

    user = models.ForeignKey(User, models.CASCADE, related_name="invitations")
    sha256 = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
