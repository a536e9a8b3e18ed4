import os
import socket
from datetime import timedelta

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from benchwright.models.accounts import User
from benchwright.models.notices import HasNotices
from benchwright.models.projects import Project


class JobState(models.TextChoices):
    QUEUED = "queued", _("Queued")
    RUNNING = "running", _("Running")
    DONE = "done", _("Done")
    FAILED = "failed", _("Failed")
    CANCELLED = "cancelled", _("Cancelled")


ACTIVE = [JobState.QUEUED, JobState.RUNNING]


class JobQuerySet(models.QuerySet["Job"]):
    def active(self) -> "JobQuerySet":
        return self.filter(state__in=ACTIVE)

    def due(self) -> "JobQuerySet":
        """Jobs that nobody holds: new ones, and those whose holder's lease ran out."""
        return self.active().filter(run_after__lte=timezone.now())


class Job(HasNotices):
    """One run of a stage. This row holds all of its state; Celery only delivers its id."""

    NOTICE_FIELDS = ("warnings", "error")

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    stage = models.CharField(max_length=32)
    lane = models.CharField(
        max_length=32, blank=True, help_text="Jobs of one stage run side by side if these differ."
    )
    options = models.JSONField(default=dict)
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="steps")
    started_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    state = models.CharField(max_length=16, choices=JobState, default=JobState.QUEUED)

    # The holder's secret. Each heartbeat pushes `run_after` ahead, which makes it the lease's end.
    lease = models.CharField(max_length=32, blank=True)
    run_after = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveIntegerField(default=0)
    checkpoint = models.JSONField(default=dict)

    phase = models.CharField(max_length=32, blank=True)
    phase_subject = models.CharField(max_length=255, blank=True)
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(default=0)
    expected_at = models.DateTimeField(null=True, help_text="When the phase should end.")

    result = models.JSONField(default=dict)
    warnings = models.JSONField(default=list)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["state", "run_after"])]
        constraints = [
            models.UniqueConstraint(
                fields=["project", "stage", "lane"],
                condition=models.Q(state__in=ACTIVE),
                name="one_active_job_per_stage",
            )
        ]

    def same_lane(self) -> "JobQuerySet":
        """The jobs of its project, stage and lane, itself included. One at a time is active."""
        return Job.objects.filter(project=self.project_id, stage=self.stage, lane=self.lane)

    def current_step(self) -> "Job":
        """The job whose progress to show: this one, or the step that it is waiting for."""
        return self.steps.active().first() or self

    def failing_step(self) -> "Job":
        """The step at which it stopped, or else one that lacks replies, or else the job itself."""
        steps = list(self.steps.all())
        stopped = (step for step in steps if step.is_resumable)
        lacking = (step for step in steps if step.lacks_replies)
        return next(stopped, None) or next(lacking, self)

    @property
    def lacks_replies(self) -> bool:
        return self.calls_models and any(self.result.get(name) for name in ("unscored", "failed"))

    def is_superseded(self) -> bool:
        """Whether a later job of its stage has taken over from it."""
        return self.same_lane().filter(pk__gt=self.pk).exists()

    @property
    def calls_models(self) -> bool:
        return "budget" in self.options

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE

    @property
    def is_resumable(self) -> bool:
        return self.state in (JobState.FAILED, JobState.CANCELLED)

    @property
    def is_unattended(self) -> bool:
        """Whether it has been due for so long that a free worker would have taken it."""
        return self.is_active and self.run_after < timezone.now() - timedelta(seconds=10)

    @property
    def seconds_left(self) -> int | None:
        if self.state != JobState.RUNNING or self.expected_at is None:
            return None
        return max(0, round((self.expected_at - timezone.now()).total_seconds()))


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> "WorkerQuerySet":
        return self.filter(
            seen_at__gt=timezone.now() - timedelta(seconds=4 * Worker.REPORT_SECONDS)
        )


class Worker(models.Model):
    """What a worker last reported of itself."""

    REPORT_SECONDS = 5

    name = models.CharField(max_length=200, unique=True, help_text="Its host and process.")
    queues = models.JSONField()
    # Its failed `HealthCheck`s, each followed by the notices of its message.
    signs = models.JSONField(default=list, help_text="What is wrong with its machine.")
    reaches_broker = models.BooleanField()
    seen_at = models.DateTimeField()

    objects = WorkerQuerySet.as_manager()

    class Meta:
        ordering = ["name"]

    @staticmethod
    def name_here() -> str:
        """The name that this process has, if it is a worker."""
        return f"{socket.gethostname()[:150]}:{os.getpid()}"
