from django.db import models
from django.utils.translation import gettext_lazy as _

from benchwright.models import Project, User
from curation.models.queries import Query, Revision

OVERLAP = "overlap"
SUSPECT_REFERENCE = "suspect-reference"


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
    def current(self) -> "FindingQuerySet":
        """A finding lapses when an edit takes its words out. One with none is about all of them."""
        words = models.F("words")
        in_question = models.Q(query__revision__question__contains=words)
        in_reference = models.Q(query__revision__reference__contains=words)
        unchanged = models.Q(
            revision__question=models.F("query__revision__question"),
            revision__reference=models.F("query__revision__reference"),
        )
        return self.filter(
            unchanged & models.Q(words="") | ~models.Q(words="") & (in_question | in_reference)
        )

    def open(self) -> "FindingQuerySet":
        return self.current().filter(dismissed_at=None)

    def of_intake(self) -> "FindingQuerySet":
        """The others are on the pages of their own stages."""
        return self.exclude(name__in=[OVERLAP, SUSPECT_REFERENCE])


class Finding(models.Model):
    """Words in a query that a check wants a person to look at."""

    CHECKS = {
        "personal-name": _("May be a person's name"),
        "street-address": _("May be a street address"),
        "truncated": _("The log cut this text short"),
        OVERLAP: _("Also in another file"),
        SUSPECT_REFERENCE: _("The panel agrees with itself, and not with the reference"),
    }

    project = models.ForeignKey(Project, models.CASCADE, related_name="findings")
    query = models.ForeignKey(Query, models.CASCADE, related_name="findings")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    name = models.CharField(max_length=32, choices=CHECKS)
    words = models.TextField(blank=True)
    answer = models.ForeignKey(
        "Answer", models.CASCADE, null=True, related_name="+", help_text="What the panel said."
    )
    dismissed_at = models.DateTimeField(null=True)
    dismissed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    objects = FindingQuerySet.as_manager()

    class Meta:
        ordering = ["id"]

    @property
    def placeholder(self) -> str:
        return {"personal-name": "[NAME]", "street-address": "[ADDRESS]"}.get(self.name, "")
