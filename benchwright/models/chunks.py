"""What several processes share while they work on jobs. None of it outlasts that work."""

from django.db import models
from django.utils import timezone

from benchwright.models.jobs import Job


class ChunkState(models.TextChoices):
    WAITING = "waiting"
    TAKEN = "taken"
    DONE = "done"
    # Its helper could not do it, so it is left to the job's holder.
    RETURNED = "returned"
    # It is no longer wanted, and its helper has not yet let go.
    STOPPED = "stopped"


def _is_held() -> models.Q:
    """Whether a living helper is busy with it."""
    states = [ChunkState.TAKEN, ChunkState.STOPPED]
    return models.Q(state__in=states, lease_ends_at__gt=timezone.now())


class ChunkQuerySet(models.QuerySet["Chunk"]):
    def held(self) -> "ChunkQuerySet":
        return self.filter(_is_held())

    def delete_unheld(self) -> None:
        self.exclude(_is_held()).delete()

    def withdraw(self) -> None:
        """Stop the helpers. No text stays, so erasure need not look here."""
        self.update(state=ChunkState.STOPPED, payload="", result="")
        self.delete_unheld()


class Chunk(models.Model):
    """A piece of a job that its holder has offered to other workers."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="chunks")
    kind = models.CharField(max_length=32)
    lane = models.CharField(max_length=200, blank=True)
    # JSON as text, since nothing is looked up in it.
    payload = models.TextField()
    result = models.TextField(blank=True)
    state = models.CharField(max_length=16, choices=ChunkState, default=ChunkState.WAITING)
    helper = models.CharField(max_length=32, blank=True)
    lease_ends_at = models.DateTimeField(null=True)

    objects = ChunkQuerySet.as_manager()

    class Meta:
        ordering = ["id"]


class CallSlots(models.Model):
    """One process's share of a model's calls at once."""

    model = models.CharField(max_length=200)
    process = models.CharField(max_length=32, unique=True)
    held = models.PositiveIntegerField()
    wanted = models.PositiveIntegerField()
    ends_at = models.DateTimeField()


class Reservation(models.Model):
    """The most that one process's calls in flight can cost a job that has a budget."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="reservations")
    process = models.CharField(max_length=32, unique=True)
    amount = models.FloatField()
    ends_at = models.DateTimeField()
