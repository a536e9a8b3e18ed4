from django.db import models

from benchwright.models import Project
from curation.models import Query


class ClaimReading(models.Model):
    """What the NLI model made of a claim and its quotes. It holds no text."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=32, help_text="A hash of the model's name and both texts.")
    follows = models.FloatField()
    contradicts = models.FloatField()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="claim_read_once")]


class UnreadClaim(models.Model):
    """It waits for a worker, which then checks its query again."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    query = models.ForeignKey(Query, models.CASCADE, null=True, related_name="+", db_index=False)
    key = models.CharField(max_length=32)
    premise = models.TextField()
    claim = models.TextField()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["query", "key"], name="claim_waits_once")]
