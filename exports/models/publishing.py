import uuid

from django.db import models

from benchwright.models import Project

CARD_LANGUAGES = {"en": "English", "zh": "简体中文"}


def _required() -> list[str]:
    return ["unverified", "personal-data", "made-public"]


class Publishing(models.Model):
    """How a project's sets are approved, and what its data cards say of it."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    approvers = models.PositiveSmallIntegerField(default=1)
    required = models.JSONField(
        default=_required, help_text="The checklist's entries that must be clear or waived."
    )
    description = models.TextField(blank=True, help_text="What it tests, and where it came from.")
    licence = models.CharField(max_length=200, blank=True, help_text="An SPDX id, or a name.")
    creator = models.CharField(max_length=200, blank=True)
    url = models.CharField(max_length=500, blank=True)
    name_people = models.BooleanField(default=False, help_text="Cards name those who worked on it.")
    card_language = models.CharField(max_length=8, choices=CARD_LANGUAGES, default="en")
    metadata = models.JSONField(default=list, help_text="The keys of it that releases have.")
    canary = models.UUIDField(default=uuid.uuid4)

    @classmethod
    def of(cls, project: Project) -> "Publishing":
        # Saved at once, or the canary would change each time it is read.
        return cls.objects.get_or_create(project=project)[0]
