from django.db import models

from benchwright.models import Project
from curation.models import Query


class ClaimReading(models.Model):
    """What the NLI model made of a claim and its quotes. Only one that waits holds the texts."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=32, help_text="A hash of the model's name and both texts.")
    follows = models.FloatField(null=True, help_text="Null until it is read.")
    contradicts = models.FloatField(null=True)

    premise = models.TextField(blank=True)
    claim = models.TextField(blank=True)
    query = models.ForeignKey(
        Query, models.SET_NULL, null=True, related_name="+", help_text="To check again, once read."
    )

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="claim_read_once")]
        indexes = [
            models.Index(fields=["project"], condition=models.Q(follows=None), name="unread_claims")
        ]
