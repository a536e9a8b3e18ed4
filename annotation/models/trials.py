from django.db import models

from benchwright.models import Job, User
from curation.models import Query


class CriteriaTrial(models.Model):
    """Criteria that someone has typed, for a worker to try. A job's options may hold no text."""

    query = models.ForeignKey(Query, models.CASCADE, related_name="+")
    # None is the command line.
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    reference = models.TextField(blank=True)
    criteria = models.JSONField()
    job = models.ForeignKey(Job, models.CASCADE, null=True, related_name="+")

    class Meta:
        ordering = ["id"]
