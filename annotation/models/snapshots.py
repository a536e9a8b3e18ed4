from django.db import models

from benchwright.models.notices import HasNotices
from curation.models import Query


class Snapshot(HasNotices):
    """The text of a page that a query's evidence names, as it was when it was fetched."""

    NOTICE_FIELDS = ("error",)

    query = models.ForeignKey(Query, models.CASCADE, related_name="snapshots")
    url = models.TextField()
    text = models.TextField(blank=True)
    error = models.TextField(blank=True, help_text="Why there is no text.")
    fetched_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["id"]
