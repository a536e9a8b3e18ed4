from django.db import models
from django.utils.translation import gettext_lazy as _

from benchwright.models.accounts import User
from benchwright.models.projects import Project


class EntryPoint(models.TextChoices):
    """How an action was called."""

    PAGE = "page", _("Page")
    API = "api", _("API")
    COMMAND = "command", _("Command line")
    JOB = "job", _("Job")


class AuditEvent(models.Model):
    """Who did what. Holds ids and counts, never the text of a query."""

    project = models.ForeignKey(Project, models.PROTECT, null=True, related_name="audit_events")
    # No user means the command line, which acts as an administrator.
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    # The entry point. The API publishes the field under this name.
    door = models.CharField(max_length=16, choices=EntryPoint)
    action = models.CharField(max_length=64)
    details = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
