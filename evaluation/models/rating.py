from django.db import models

from benchwright.models import Project, User
from curation.models import Answer, Query, Rating
from exports.models import ReleaseItem


class RatingTask(models.Model):
    """A task for one person to rate one answer. `seat` numbers the tasks of that answer.

    The tasks of a question are created in a shuffled order, so their ids give no model away.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="rating_tasks")
    item = models.ForeignKey(ReleaseItem, models.PROTECT, related_name="+")
    query = models.ForeignKey(Query, models.PROTECT, related_name="+")
    answer = models.ForeignKey(Answer, models.CASCADE, related_name="+")
    wording = models.CharField(max_length=32, help_text="A hash of the question and reference.")
    seat = models.PositiveIntegerField(help_text="An answer has a task for each of its raters.")
    holder = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    lease_ends_at = models.DateTimeField(null=True)
    skipped_by = models.ManyToManyField(User, related_name="+")
    rating = models.ForeignKey(Rating, models.CASCADE, null=True, related_name="+")

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["query", "answer", "wording", "seat"], name="seat_once"
            ),
            models.UniqueConstraint(
                fields=["query", "answer", "wording", "holder"], name="one_seat_each"
            ),
        ]
