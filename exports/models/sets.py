from django.db import models
from django.utils.translation import gettext_lazy as _

from benchwright.models import Project, User
from curation.models import Query


class QuestionSet(models.Model):
    """The queries that are proposed for a release, each at its current revision."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="sets")
    name = models.CharField(max_length=200)
    queries = models.ManyToManyField(Query, related_name="sets")
    category_quotas = models.JSONField(default=dict)
    language_quotas = models.JSONField(default=dict)
    filters = models.JSONField(default=dict, help_text="What narrowed it, and so narrows a refill.")
    retired = models.JSONField(
        default=dict, help_text="The ids of queries that it left out, by why."
    )
    dev = models.FloatField(default=0, help_text="The share of the dev split.")
    private = models.FloatField(default=0, help_text="The share of the private split.")
    seed = models.PositiveIntegerField(default=0)
    edits = models.PositiveIntegerField(
        default=0, help_text="So that taking an edit back does not revive an approval."
    )
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="unique_set_name")]


class SetEventKind(models.TextChoices):
    COMMENT = "comment", _("Commented")
    APPROVE = "approve", _("Approved")
    REQUEST_CHANGES = "request-changes", _("Changes requested")
    WAIVE = "waive", _("Waived")


class SetEvent(models.Model):
    """A comment, waiver or verdict on a set. An approval is valid only for its `content_hash`."""

    set = models.ForeignKey(QuestionSet, models.CASCADE, related_name="events")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=16, choices=SetEventKind)
    text = models.TextField(blank=True)
    content_hash = models.CharField(max_length=32)
    entry = models.CharField(max_length=32, blank=True, help_text="Of the checklist, if waived.")
    subjects = models.JSONField(default=list, help_text="What that entry listed at the time.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
