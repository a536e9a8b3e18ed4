from django.db import models
from django.utils.translation import gettext_lazy as _

from benchwright.models import Project, User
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
        """A dropped query's task stays open but unseen, so restoring the query brings it back."""
        return self.filter(state=TaskState.OPEN, query__dropped="")


class Task(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="tasks")
    query = models.ForeignKey(Query, models.CASCADE, related_name="tasks")
    kind = models.CharField(max_length=16, choices=TaskKind)
    state = models.CharField(max_length=16, choices=TaskState, default=TaskState.OPEN)
    priority = models.FloatField()
    round = models.PositiveIntegerField(default=1)
    cause = models.ForeignKey(
        "Review", models.RESTRICT, null=True, related_name="+", help_text="What led to this task."
    )

    holder = models.ForeignKey(User, models.PROTECT, null=True, related_name="tasks")
    lease_ends_at = models.DateTimeField(null=True)
    revision = models.ForeignKey(
        Revision, models.RESTRICT, null=True, related_name="+", help_text="As handed out."
    )
    skipped_by = models.ManyToManyField(User, related_name="+")

    written = models.ForeignKey(
        Revision, models.RESTRICT, null=True, related_name="+", help_text="What a write task gave."
    )
    submission = models.CharField(max_length=32, blank=True, help_text="A hash, to know a repeat.")
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    objects = TaskQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        indexes = [
            models.Index(fields=["project", "state", "-priority", "id"]),
            models.Index(fields=["project", "state", "kind", "-priority", "id"]),
            models.Index(fields=["holder", "state"]),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["query"], condition=models.Q(state="open"), name="one_open_task"
            )
        ]

    @property
    def content(self) -> Revision:
        return self.revision or self.query.current


class Verdict(models.TextChoices):
    ACCEPT = "accept", _("Accepted")
    REVISE = "revise", _("Sent back")
    REJECT = "reject", _("Rejected")


class Review(models.Model):
    """A verdict on one revision. It says nothing about a later one."""

    task = models.OneToOneField(Task, models.CASCADE, related_name="review")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="reviews")
    reviewer = models.ForeignKey(User, models.PROTECT, related_name="+")
    verdict = models.CharField(max_length=16, choices=Verdict)
    comment = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
