from django.db import models
from django.utils.translation import gettext_lazy as _

from benchwright.models import Project, User
from curation.models.findings import Finding
from curation.models.queries import Query


class DedupRules(models.Model):
    """A project without this row has the defaults."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    merge_translations = models.BooleanField(default=False)

    @classmethod
    def of(cls, project: Project) -> "DedupRules":
        return cls.objects.filter(project=project).first() or cls(project=project)


class Vector(models.Model):
    """A text's embedding, so that no text is embedded twice."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="vectors")
    model = models.CharField(max_length=500)
    text_hash = models.CharField(max_length=32)
    data = models.BinaryField(help_text="Little-endian float16.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "model", "text_hash"], name="embedded_once")
        ]


class Decision(models.TextChoices):
    SAME = "same", _("Same question")
    DIFFERENT = "different", _("Different questions")


class PairQuerySet(models.QuerySet["Pair"]):
    def pending(self) -> "PairQuerySet":
        return self.filter(decision="", query__dropped="", match__dropped="")


class Pair(models.Model):
    """Two queries that may be one question. Both stay in the pipeline until a person decides."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="pairs")
    query = models.ForeignKey(Query, models.CASCADE, related_name="pairs")
    match = models.ForeignKey(Query, models.CASCADE, related_name="pairs_as_match")
    score = models.FloatField(help_text="How likely the two are to be one question.")
    decision = models.CharField(max_length=16, choices=Decision, blank=True)
    decided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)
    guess = models.CharField(
        max_length=16, choices=Decision, blank=True, help_text="The machine's, when it was decided."
    )

    objects = PairQuerySet.as_manager()

    class Meta:
        ordering = ["-score", "id"]
        constraints = [models.UniqueConstraint(fields=["query", "match"], name="asked_once")]


class Closeness(models.TextChoices):
    COPY = "copy", _("Exact copy")
    PARAPHRASE = "paraphrase", _("Paraphrase")
    SIMILAR = "similar", _("Similar")


class Overlap(models.Model):
    """The row of an outside file that a flagged query matches."""

    finding = models.OneToOneField(Finding, models.CASCADE, related_name="overlap")
    file = models.CharField(max_length=255)
    line = models.PositiveBigIntegerField()
    source_id = models.CharField(max_length=200, blank=True)
    text = models.TextField(help_text="Redacted as the project's own rows are.")
    closeness = models.CharField(max_length=16, choices=Closeness)
    score = models.FloatField()

    class Meta:
        ordering = ["-score", "id"]
