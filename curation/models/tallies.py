from django.db import models

from benchwright.models import Project


class TallyQuerySet(models.QuerySet["Tally"]):
    def kept(self) -> "TallyQuerySet":
        return self.filter(dropped="")

    def total(self) -> int:
        return int(self.aggregate(total=models.Sum("size"))["total"] or 0)

    def categories(self) -> set[str]:
        return set(self.filter(size__gt=0).values_list("category", flat=True)) - {""}


class Tally(models.Model):
    """How many queries are alike in these fields, so that no page counts a million rows.

    Only the triggers in `curation/migrations/_tally_triggers.py` write it.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="tallies", db_index=False)
    dropped = models.CharField(max_length=16)
    stage = models.CharField(max_length=16)
    compared = models.BooleanField()
    category = models.CharField(max_length=200)
    size = models.BigIntegerField()

    objects = TallyQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "dropped", "stage", "compared", "category"], name="tally_once"
            )
        ]
