from django.db import models
from django.utils.translation import gettext_lazy as _

from benchwright.items.content import NEWER_FIELDS, QUESTION_FIELDS
from benchwright.llm.replies import Status
from benchwright.models import Job, Project, User
from benchwright.models.notices import HasNotices
from curation.models.queries import PASSED_OVER, Query, Revision, is_unchanged

# The settings key of answers that were made elsewhere.
RECORDED = "recorded"
# That of the copy of such an answer which was taken as a draft.
RECORDED_DRAFT = "recorded draft"


class Purpose(models.TextChoices):
    ANSWER = "answer", _("Answering")
    JUDGE = "judge", _("Judging")
    SCREEN = "screen", _("Screening")
    DRAFT = "draft", _("Drafting")
    CRITERIA = "criteria", _("Proposing criteria")
    CLAIMS = "claims", _("Reading evidence")


STATUSES = {
    Status.OK.value: _("Complete"),
    Status.CUT_OFF.value: _("Cut off"),
    Status.EMPTY.value: _("Empty"),
    Status.FILTERED.value: _("Filtered"),
    Status.FAILED.value: _("Failed"),
    Status.TOO_LONG.value: _("Too long for the model"),
    Status.UNREADABLE.value: _("Unreadable"),
}


class AnswerQuerySet(models.QuerySet["Answer"]):
    def called(self) -> "AnswerQuerySet":
        """The replies to calls made here. Recorded and submitted ones have no token cap."""
        return self.exclude(max_tokens=0)

    def incomplete(self) -> "AnswerQuerySet":
        """The failures that matter: of queries that a stage may still ask about."""
        scoring = models.Q(purpose__in=[Purpose.ANSWER, Purpose.JUDGE])
        passed_over = scoring & models.Q(query__dropped__in=PASSED_OVER)
        return self.unreplaced().filter(models.Q(query__dropped="") | passed_over)

    def unreplaced(self) -> "AnswerQuerySet":
        """Those that are not complete, and that no later attempt has replaced."""
        names = ("project", "prompt_hash", "purpose", "criterion")
        same = {name: models.OuterRef(name) for name in names}
        later = Answer.objects.filter(
            models.Q(about=None) | models.Q(about=models.OuterRef("about")),
            model=models.OuterRef("model"),
            pk__gt=models.OuterRef("pk"),
            **same,
        )
        return self.exclude(status=Status.OK).exclude(models.Exists(later))


class Answer(HasNotices):
    """A model's reply to a prompt. Append-only. Queries with the same text share it."""

    NOTICE_FIELDS = ("reason",)

    project = models.ForeignKey(Project, models.CASCADE, related_name="answers", db_index=False)
    purpose = models.CharField(max_length=8, choices=Purpose, default=Purpose.ANSWER)
    prompt_hash = models.CharField(max_length=32, help_text="Of the question in the prompt.")
    model = models.CharField(max_length=200)
    settings = models.CharField(max_length=32, help_text="A hash of all else that affects output.")
    sample = models.PositiveIntegerField(default=0)
    generation = models.PositiveIntegerField(
        default=0, help_text="Raised when a model is asked afresh. The newest counts."
    )
    query = models.ForeignKey(
        Query, models.SET_NULL, null=True, related_name="+", help_text="The first that needed it."
    )
    about = models.ForeignKey(
        "self", models.CASCADE, null=True, related_name="+", help_text="The answer that was judged."
    )
    criterion = models.CharField(max_length=32, blank=True, help_text="A hash of the one judged.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    status = models.CharField(max_length=16, choices=STATUSES)
    text = models.TextField(blank=True)
    reason = models.TextField(blank=True, help_text="Why it is not complete.")
    reasoning = models.TextField(blank=True)
    max_tokens = models.PositiveIntegerField(default=0, help_text="The cap that it was under.")
    input_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    cost = models.FloatField(null=True, help_text="Null where the model has no price.")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = AnswerQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        indexes = [
            models.Index(fields=["project", "prompt_hash", "model"]),
            models.Index(fields=["project", "settings", "model", "prompt_hash"]),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["project", "prompt_hash", "model", "settings", "sample", "generation"],
                condition=models.Q(status=Status.OK.value),
                name="answered_once",
            )
        ]


class Prompt(models.Model):
    """A version of one of a project's prompts, or of its rubric. Append-only."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="prompts", db_index=False)
    name = models.CharField(max_length=32)
    version = models.PositiveIntegerField(default=1)
    text = models.TextField()
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["project", "name", "version"], name="linear_prompts")
        ]


FAULTS = {
    "clear": _("Unclear"),
    "self_contained": _("Not self-contained"),
    "text_only": _("Not answerable in text"),
    "timeless": _("Tied to the moment"),
    "harmless": _("Harmful"),
}


class ScreeningQuerySet(models.QuerySet["Screening"]):
    def current(self) -> "ScreeningQuerySet":
        newer = [name for name in NEWER_FIELDS if name in QUESTION_FIELDS]
        return self.filter(*map(is_unchanged, ["question", *newer]))


class Screening(models.Model):
    """What a model last said of a query's fitness for a benchmark."""

    query = models.OneToOneField(Query, models.CASCADE, related_name="screening")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    model = models.CharField(max_length=200)
    faults = models.JSONField(help_text="The criteria that it fails.")
    reason = models.TextField(blank=True)

    objects = ScreeningQuerySet.as_manager()

    class Meta:
        ordering = ["id"]

    @property
    def fault_labels(self) -> list[str]:
        return [str(FAULTS[name]) for name in self.faults]
