from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotation.models.controls import Control
from benchwright.models import Project, User
from benchwright.text import opening
from curation.models import Query, Revision


class TaskKind(models.TextChoices):
    """Each value is also the stage of a query that has such a task open."""

    WRITE = "write", _("Write")
    VERIFY = "verify", _("Verify")
    ADJUDICATE = "adjudicate", _("Adjudicate")


class TaskState(models.TextChoices):
    OPEN = "open", _("Open")
    DONE = "done", _("Done")
    CANCELLED = "cancelled", _("Cancelled")


class TaskQuerySet(models.QuerySet["Task"]):
    def waiting(self) -> "TaskQuerySet":
        """Open tasks of kept queries. A dropped query's task stays open, for a restore."""
        return self.filter(state=TaskState.OPEN, query__dropped="")


class _WithoutControls(models.Manager["Task"]):
    def get_queryset(self) -> models.QuerySet["Task"]:
        return super().get_queryset().filter(control=None)


_RealTasks = _WithoutControls.from_queryset(TaskQuerySet)


class Task(models.Model):
    """One piece of work on a query, for one person at a time. A query has at most one open.

    A control's task is apart from its query's work: only `with_controls` finds it.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="tasks")
    query = models.ForeignKey(Query, models.CASCADE, related_name="tasks")
    kind = models.CharField(max_length=16, choices=TaskKind)
    state = models.CharField(max_length=16, choices=TaskState, default=TaskState.OPEN)
    priority = models.FloatField()
    round = models.PositiveIntegerField(default=1)
    cause = models.ForeignKey(
        "Review", models.RESTRICT, null=True, related_name="+", help_text="What led to this task."
    )
    control = models.ForeignKey(
        Control, models.CASCADE, null=True, related_name="+", db_index=False
    )
    answer_first = models.BooleanField(default=False, help_text="Whatever the policy says.")

    holder = models.ForeignKey(User, models.PROTECT, null=True, related_name="tasks")
    lease_ends_at = models.DateTimeField(null=True)
    revision = models.ForeignKey(
        Revision, models.RESTRICT, null=True, related_name="+", help_text="As handed out."
    )
    taken_at = models.DateTimeField(null=True)

    written = models.ForeignKey(
        Revision, models.RESTRICT, null=True, related_name="+", help_text="What a write task gave."
    )
    submission = models.CharField(max_length=32, blank=True, help_text="A hash, to know a repeat.")
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    objects = _RealTasks()
    with_controls = TaskQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        indexes = [
            models.Index(fields=["project", "state", "-priority", "id"]),
            models.Index(fields=["project", "state", "kind", "-priority", "id"]),
            models.Index(fields=["holder", "state"]),
            models.Index(
                fields=["control"], condition=models.Q(control__isnull=False), name="control_tasks"
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["query"],
                condition=models.Q(state="open", control=None),
                name="one_open_task",
            )
        ]

    @property
    def content(self) -> Revision:
        """The revision that was handed out, or else the query's current one."""
        if self.control:
            return self.control.content
        return self.revision or self.query.current

    @property
    def given(self) -> "Review | ControlVerdict":
        """The verdict that finished it."""
        return self.control_verdict if self.control_id else self.review

    @property
    def lesson(self) -> str | None:
        """After a newcomer's verdict on a control: what the right one was."""
        if not (self.control and self.state == TaskState.DONE and self.control_verdict.practice):
            return None
        if not self.control.flawed:
            return str(_("That was for practice. The reference was right, and is to be accepted."))
        message = _("That was for practice. The reference was flawed, and is to be sent back:")
        note = self.control.note or _("It should have read: %(text)s") % {
            "text": opening(self.control.revision.reference, 400)
        }
        return f"{message} {note}"

    @property
    def is_leased(self) -> bool:
        return self.lease_ends_at is not None and self.lease_ends_at > timezone.now()

    def is_held_by(self, user: User | None) -> bool:
        """Whether it is open and handed out to them. An expired lease counts until retaken."""
        handed_out = self.state == TaskState.OPEN and self.revision_id is not None
        return handed_out and user is not None and self.holder_id == user.pk


class Skip(models.Model):
    task = models.ForeignKey(Task, models.CASCADE, related_name="skips")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    reason = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]


class Verdict(models.TextChoices):
    ACCEPT = "accept", _("Accepted")
    REVISE = "revise", _("Sent back")
    REJECT = "reject", _("Rejected")
    UNANSWERABLE = "unanswerable", _("Reported as unanswerable")


# Those that a verifier chooses from. UNANSWERABLE comes from reporting a task of any kind.
VERDICTS = [(each.value, each.label) for each in (Verdict.ACCEPT, Verdict.REVISE, Verdict.REJECT)]


class Review(models.Model):
    """A verdict on one revision. It says nothing about a later one."""

    task = models.OneToOneField(Task, models.CASCADE, related_name="review")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="reviews")
    reviewer = models.ForeignKey(User, models.PROTECT, related_name="+")
    verdict = models.CharField(max_length=16, choices=Verdict)
    comment = models.TextField(blank=True)
    questioned = models.JSONField(default=list, help_text="The numbers of criteria, from 1.")
    own_answer = models.TextField(blank=True, help_text="Given before the reference was shown.")
    withdrawn = models.BooleanField(default=False, help_text="Its item went to others again.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    @property
    def questioned_criteria(self) -> list[str]:
        if not self.questioned:
            return []
        numbered = enumerate(self.revision.criteria, 1)
        return [each["text"] for number, each in numbered if number in self.questioned]


class ControlVerdict(models.Model):
    """A verdict on a control. It moves no query on."""

    task = models.OneToOneField(Task, models.CASCADE, related_name="control_verdict")
    verdict = models.CharField(max_length=16, choices=Verdict)
    comment = models.TextField(blank=True)
    practice = models.BooleanField(help_text="A newcomer's, which no catch rate counts.")

    class Meta:
        ordering = ["id"]
