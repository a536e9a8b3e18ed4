from django.db import models

from benchwright.models import Project, Role, User


class JoinLink(models.Model):
    """A single-use invitation to a project, for someone with an account or without."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="join_links")
    sha256 = models.CharField(max_length=64, unique=True)
    note = models.CharField(max_length=200, blank=True, help_text="Whom it is for.")
    role = models.CharField(max_length=16, choices=Role)
    areas = models.JSONField(default=list)
    languages = models.JSONField(default=list)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    expires_at = models.DateTimeField()

    class Meta:
        ordering = ["id"]
