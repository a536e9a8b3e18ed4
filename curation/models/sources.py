from django.db import models
from django.utils.translation import gettext_lazy as _

from benchwright.models import Job, Project
from benchwright.models.notices import HasNotices

COUNTS = ("read", "added", "known", "rejected")


class SourceKind(models.TextChoices):
    QUERIES = "queries"
    RECORDS = "records"


class SourceQuerySet(models.QuerySet["Source"]):
    def totals(self) -> dict[str, int]:
        """Rows that an undo has removed count as never read."""
        standing = self.filter(undone_at=None)
        sums = standing.aggregate(*(models.Sum(name) for name in (*COUNTS, "removed")))
        totals = {name: sums[f"{name}__sum"] or 0 for name in COUNTS}
        return totals | {
            name: totals[name] - (sums["removed__sum"] or 0) for name in ("read", "added")
        }


class Source(models.Model):
    """One reading of one file. At every commit, read = added + known + rejected."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="sources")
    job = models.ForeignKey(Job, models.RESTRICT, related_name="sources")
    position = models.PositiveIntegerField(help_text="Among the job's files.")
    kind = models.CharField(max_length=16, choices=SourceKind)
    name = models.CharField(max_length=255)
    format = models.CharField(max_length=16)
    encoding = models.CharField(max_length=64)
    columns = models.JSONField(help_text="The column that each field was read from.")
    read = models.PositiveBigIntegerField(default=0)
    added = models.PositiveBigIntegerField(default=0)
    known = models.PositiveBigIntegerField(default=0)
    rejected = models.PositiveBigIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)
    removed = models.PositiveBigIntegerField(default=0, help_text="Of the added, by an undo.")
    undone_at = models.DateTimeField(null=True)
    searched_for_templates = models.BooleanField(default=False)

    objects = SourceQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(fields=["job", "position"], name="one_source_per_file"),
            models.CheckConstraint(
                condition=models.Q(
                    read=models.F("added") + models.F("known") + models.F("rejected")
                ),
                name="every_row_accounted_for",
            ),
        ]


class Side(models.TextChoices):
    OPENING = "opening", _("Opening")
    ENDING = "ending", _("Ending")


class TemplatePart(models.Model):
    """A text with which many of a file's questions begin or end. It is the service's."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="templates")
    side = models.CharField(max_length=8, choices=Side)
    text = models.TextField()
    rows = models.PositiveBigIntegerField(help_text="How many of the file's queries had it.")

    class Meta:
        ordering = ["-rows", "id"]


class Rejection(HasNotices):
    NOTICE_FIELDS = ("reason",)

    source = models.ForeignKey(Source, models.CASCADE, related_name="rejections")
    line = models.PositiveBigIntegerField()
    reason = models.TextField()
    excerpt = models.TextField()

    class Meta:
        ordering = ["id"]
