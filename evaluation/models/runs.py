from django.db import models

from benchwright.models import Job
from benchwright.models.notices import HasNotices
from curation.models import Answer, Rating
from exports.models import Release, ReleaseItem


class Board(models.Model):
    """One leaderboard: the release, split, judge and rules that its runs have in common."""

    release = models.ForeignKey(Release, models.PROTECT, related_name="boards")
    split = models.CharField(max_length=8)
    judge = models.CharField(max_length=200)
    pin = models.CharField(max_length=32, help_text="A hash of the judge's settings and prompts.")
    prompt = models.CharField(max_length=200, help_text="Their versions, for people to read.")
    checks = models.CharField(
        max_length=200,
        blank=True,
        help_text="How the kinds that take no judge were asked and read.",
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["release", "split", "judge", "pin", "checks"], name="board_once"
            )
        ]

    @property
    def versions(self) -> str:
        return ", ".join(filter(None, [self.prompt, self.checks]))


class Run(models.Model):
    """One model's results. Append-only: a model's newest run that is not hidden counts."""

    board = models.ForeignKey(Board, models.PROTECT, related_name="runs")
    model = models.CharField(max_length=200)
    settings = models.JSONField(help_text="Where the answers came from, and how they were made.")
    fingerprint = models.CharField(max_length=32, help_text="Of the settings and the results.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    # These repeat the results, so that a table need not read every answer and rating.
    scored = models.PositiveIntegerField()
    unscored = models.PositiveIntegerField()
    failed = models.PositiveIntegerField(default=0, help_text="The model's own failures.")
    cut_off = models.PositiveIntegerField(help_text="Scored, though the answer was cut off.")
    dimensions = models.JSONField(help_text="The mean of each, by the rubric's ids.")
    # When the model gave the answers. Null if all were recorded or submitted.
    oldest_answer_at = models.DateTimeField(null=True)
    newest_answer_at = models.DateTimeField(null=True)
    hidden = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]


class Result(HasNotices):
    """A run's score for one item, or for one sample of an item of code."""

    NOTICE_FIELDS = ("obstacle",)

    run = models.ForeignKey(Run, models.CASCADE, related_name="results")
    item = models.ForeignKey(ReleaseItem, models.PROTECT, related_name="+")
    sample = models.PositiveIntegerField(default=0)
    # Erasure deletes these two, and leaves the score.
    answer = models.ForeignKey(Answer, models.SET_NULL, null=True, related_name="+")
    rating = models.ForeignKey(Rating, models.SET_NULL, null=True, related_name="+")
    score = models.FloatField(null=True, help_text="Out of 10. Null if it is unscored.")
    obstacle = models.TextField(blank=True, help_text="Why it is unscored, or failed.")
    failure = models.CharField(
        max_length=16, blank=True, help_text="How the model failed, for the lowest score."
    )
    outcome = models.CharField(max_length=16, blank=True, help_text="If a machine checked it.")

    class Meta:
        ordering = ["id"]
