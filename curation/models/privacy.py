from typing import Any

from django.db import models

from benchwright.models import Project
from curation.models.histories import HasHistory
from curation.models.queries import Query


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
        try:
            return cls.objects.get(project=project)
        except cls.DoesNotExist:
            return cls(project=project)


class Original(HasHistory):
    """The fields that redaction changed, as the file had them. Read only by `view_original`."""

    query = models.OneToOneField(Query, models.CASCADE, related_name="original")
    content = models.JSONField(help_text="All of those fields but the history.")

    class Meta:
        indexes = [
            models.Index(
                fields=["stored_history"],
                condition=models.Q(stored_history__isnull=False),
                name="originals_with_history",
            )
        ]

    @property
    def fields(self) -> dict[str, Any]:
        return {"history": self.history, **self.content} if self.history else dict(self.content)


class Erasure(models.Model):
    """A hash of an erased question, which keeps it from being imported again."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="erasures")
    key = models.CharField(max_length=32)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="erased_once")]
