from django.db import models
from django.utils.translation import gettext_lazy as _

from benchwright.items.criteria import ChecklistRow, checklist
from benchwright.models import Job, Project
from benchwright.models.notices import HasNotices
from curation.models.answers import Answer
from curation.models.queries import AGAINST_DRAFT, Basis, Query, Revision


class Rating(HasNotices):
    """A rater's score for a model on a query. Append-only: the newest for a key counts."""

    NOTICE_FIELDS = ("reasons",)

    query = models.ForeignKey(Query, models.CASCADE, related_name="ratings")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="ratings")
    answer = models.ForeignKey(Answer, models.RESTRICT, null=True, related_name="ratings")
    model = models.CharField(max_length=200)
    rater = models.CharField(max_length=200)
    key = models.CharField(max_length=32, help_text="A hash of all that the rater was shown.")
    basis = models.CharField(max_length=16, choices=Basis)
    score = models.FloatField()
    max_score = models.FloatField()
    outcome = models.CharField(max_length=16, blank=True, help_text="If a machine checked it.")
    dimensions = models.JSONField(default=dict, help_text="Scores by the rubric's ids.")
    verdicts = models.JSONField(default=list, help_text="A {met, reason} for each criterion.")
    reasons = models.TextField(blank=True, help_text="A model's whole reply.")
    prompt = models.CharField(max_length=100, blank=True, help_text="The versions it was given.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    @property
    def basis_label(self) -> str:
        if self.basis == Basis.REFERENCE and self.revision.is_drafted:
            return str(AGAINST_DRAFT)
        return self.get_basis_display()

    @property
    def checklist(self) -> list[ChecklistRow]:
        return checklist(self.revision.criteria, self.verdicts) if self.verdicts else []


class RecordedVerdict(models.Model):
    """A file's verdict on one criterion. Once an answer has them all, they make a `Rating`."""

    query = models.ForeignKey(Query, models.CASCADE, related_name="+")
    answer = models.ForeignKey(Answer, models.CASCADE, null=True, related_name="+")
    model = models.CharField(max_length=200)
    rater = models.CharField(max_length=200)
    criterion = models.CharField(max_length=32, help_text="A hash of its text.")
    met = models.BooleanField()

    class Meta:
        ordering = ["id"]


class FittedJudge(models.Model):
    """The builtin scorer with weights that were fitted to a project's ratings. It never changes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="fitted_judges")
    name = models.CharField(max_length=200)
    weights = models.JSONField()
    report = models.JSONField(help_text="What it was fitted to, and how it did on the rest.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="judge_named_once")]


class Rule(models.TextChoices):
    HARDEST = "hardest", _("The hardest")
    SEPARATING = "separating", _("Those that tell models apart")


class DifficultyRun(models.Model):
    """The panel, judge and share behind the difficulties that a project's queries have."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="difficulty_runs")
    job = models.OneToOneField(Job, models.RESTRICT, related_name="+")
    panel = models.JSONField()
    judge = models.CharField(max_length=200)
    keep = models.FloatField()
    by = models.CharField(max_length=16, choices=Rule, default=Rule.HARDEST)
    quorum = models.PositiveIntegerField(null=True, help_text="Null for the whole panel.")
    source = models.TextField(blank=True, help_text="The name of the one file that was scored.")
    strengths = models.JSONField(default=dict, help_text="Each member's mean score, from 0 to 1.")
    scored = models.PositiveIntegerField(default=0, help_text="The queries behind those means.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]


class PanelVote(models.Model):
    """How the models that answered a query stand to its reference. It lapses with the text."""

    query = models.OneToOneField(Query, models.CASCADE, related_name="+")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    voters = models.PositiveIntegerField()
    supporting = models.JSONField(help_text="Models' names.")
    opposing = models.JSONField(help_text="The heaviest group that agrees on something else.")
    preferred = models.ForeignKey(
        Answer, models.CASCADE, null=True, related_name="+", help_text="What that group says."
    )
    margin = models.FloatField(help_text="From -1, all for the reference, to 1.")
    is_split = models.BooleanField(help_text="Some are against it, but they are not united.")
    rejects_draft = models.BooleanField(
        default=False, help_text="None agrees with a model's draft."
    )
    suspicion = models.FloatField(default=0, help_text="Of the query's category.")
    overruled = models.BooleanField(default=False, help_text="A curator found it right.")

    class Meta:
        ordering = ["id"]
