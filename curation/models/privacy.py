from django.db import models
from django.utils.translation import gettext_lazy as _

from benchwright.models import Project, User
from curation.models.queries import Query, Revision

OVERLAP = "overlap"


class IntakeRules(models.Model):
    """What `ingest` does to a project's rows. A project without this row has the defaults."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    redact = models.BooleanField(default=True)
    patterns = models.JSONField(default=dict, help_text="Regular expressions, by placeholder.")
    allowed = models.JSONField(default=list, help_text="Values that are never replaced.")
    min_length = models.PositiveIntegerField(null=True)
    max_length = models.PositiveIntegerField(null=True)
    languages = models.JSONField(default=list, help_text="Empty for all.")

    @classmethod
    def of(cls, project: Project) -> "IntakeRules":
        return cls.objects.filter(project=project).first() or cls(project=project)


class Original(models.Model):
    """The fields that redaction changed, as the file had them. Read only by `view_original`."""

    query = models.OneToOneField(Query, models.CASCADE, related_name="original")
    content = models.JSONField()


class Erasure(models.Model):
    """A hash of an erased question, which keeps it from being imported again."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="erasures")
    key = models.CharField(max_length=32)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="erased_once")]


class FindingQuerySet(models.QuerySet["Finding"]):
    def open(self) -> "FindingQuerySet":
        """A finding lapses when an edit takes its words out."""
        words = models.F("words")
        in_question = models.Q(query__revision__question__contains=words)
        in_reference = models.Q(query__revision__reference__contains=words)
        return self.filter(in_question | in_reference, dismissed_at=None)

    def of_intake(self) -> "FindingQuerySet":
        """Overlaps have a page of their own."""
        return self.exclude(name=OVERLAP)


class Finding(models.Model):
    """Words in a query that a check wants a person to look at."""

    CHECKS = {
        "personal_name": _("May be a person's name"),
        "street_address": _("May be a street address"),
        "truncated": _("The log cut this text short"),
        OVERLAP: _("Also in another file"),
    }

    project = models.ForeignKey(Project, models.CASCADE, related_name="findings")
    query = models.ForeignKey(Query, models.CASCADE, related_name="findings")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    name = models.CharField(max_length=32, choices=CHECKS)
    words = models.TextField()
    dismissed_at = models.DateTimeField(null=True)
    dismissed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    objects = FindingQuerySet.as_manager()

    class Meta:
        ordering = ["id"]

    @property
    def placeholder(self) -> str:
        return {"personal_name": "[NAME]", "street_address": "[ADDRESS]"}.get(self.name, "")
