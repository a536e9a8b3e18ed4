from django.db import models
from django.utils.translation import gettext_lazy as _

from benchwright.models import Project, User
from curation.dedup.guards import Difference
from curation.models.queries import Query


class Vector(models.Model):
    """A text's embedding, so that no text is embedded twice."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="vectors")
    model = models.CharField(max_length=500)
    text_hash = models.CharField(max_length=32)
    data = models.BinaryField(help_text="Little-endian float16.")
    read_whole = models.BooleanField(help_text="Whether the text fitted the model's window.")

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
    """Two queries that may be one question. Both go on down the road until a person decides."""

    DIFFERENCES = {
        Difference.NEGATION.value: _("One has a negation that the other lacks."),
        Difference.NAME.value: _("A name differs."),
        Difference.ORDER.value: _("Words have traded places."),
        Difference.WORDS.value: _("Some words differ."),
        Difference.LENGTH.value: _("Too long for the model to read whole."),
    }

    project = models.ForeignKey(Project, models.CASCADE, related_name="pairs")
    query = models.ForeignKey(Query, models.CASCADE, related_name="pairs")
    match = models.ForeignKey(Query, models.CASCADE, related_name="pairs_as_match")
    score = models.FloatField()
    difference = models.CharField(max_length=16, choices=DIFFERENCES, blank=True)
    decision = models.CharField(max_length=16, choices=Decision, blank=True)
    decided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    objects = PairQuerySet.as_manager()

    class Meta:
        ordering = ["-score", "id"]
        constraints = [models.UniqueConstraint(fields=["query", "match"], name="asked_once")]
