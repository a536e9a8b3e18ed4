from django.db import models

from annotation.models.tasks import TaskKind
from benchwright.models import User
from curation.models import Query, Revision


class Autosave(models.Model):
    """What one person has typed and not submitted. It outlives a lease, and a cancelled task."""

    query = models.ForeignKey(Query, models.CASCADE, related_name="autosaves", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=16, choices=TaskKind)
    revision = models.ForeignKey(
        Revision, models.CASCADE, related_name="+", help_text="What they had before them."
    )
    content = models.JSONField(default=dict)
    version = models.PositiveIntegerField(default=0)
    client = models.CharField(max_length=64, blank=True, help_text="The tab that saved it last.")
    own_answer = models.TextField(blank=True, help_text="A verifier's. It cannot be changed.")
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["-updated_at"]
        constraints = [
            models.UniqueConstraint(fields=["query", "user", "kind"], name="one_autosave_each")
        ]


class Comment(models.Model):
    query = models.ForeignKey(Query, models.CASCADE, related_name="comments")
    # None is the command line.
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    during = models.CharField(
        max_length=16, choices=TaskKind, blank=True, help_text="Empty on a curator's own pages."
    )
    text = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
