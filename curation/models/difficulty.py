from django.db import models
from django.utils.translation import gettext_lazy as _

from benchwright.llm.replies import Status
from benchwright.models import Job, Project
from curation.models.queries import Basis, Query, Revision

# The settings key of answers that were made elsewhere.
RECORDED = "recorded"


class Answer(models.Model):
    """A model's reply to a prompt. Queries with the same text share it."""

    STATUSES = {
        Status.OK.value: _("Complete"),
        Status.CUT_OFF.value: _("Cut off"),
        Status.EMPTY.value: _("Empty"),
        Status.FAILED.value: _("Failed"),
    }

    project = models.ForeignKey(Project, models.CASCADE, related_name="answers")
    prompt_hash = models.CharField(max_length=32)
    model = models.CharField(max_length=200)
    settings = models.CharField(max_length=32, help_text="A hash of all else that affects output.")
    sample = models.PositiveIntegerField(default=0)
    status = models.CharField(max_length=16, choices=STATUSES)
    text = models.TextField(blank=True)
    reason = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["project", "settings", "model", "prompt_hash"])]
        constraints = [
            models.UniqueConstraint(
                fields=["project", "prompt_hash", "model", "settings", "sample"],
                name="answered_once",
            )
        ]


class Rating(models.Model):
    """A rater's score for a model on a query. Append-only: the newest for a key counts."""

    query = models.ForeignKey(Query, models.CASCADE, related_name="ratings")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="ratings")
    answer = models.ForeignKey(Answer, models.RESTRICT, null=True, related_name="ratings")
    model = models.CharField(max_length=200)
    rater = models.CharField(max_length=200)
    key = models.CharField(max_length=32, help_text="A hash of all that the rater was shown.")
    basis = models.CharField(max_length=16, choices=Basis)
    score = models.FloatField()
    max_score = models.FloatField()
    reasons = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]


class DifficultyRun(models.Model):
    """The panel, judge and share behind the difficulties that a project's queries have."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="difficulty_runs")
    job = models.OneToOneField(Job, models.RESTRICT, related_name="+")
    panel = models.JSONField()
    judge = models.CharField(max_length=200)
    keep = models.FloatField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
