import json
from functools import cached_property
from typing import Any

from django.db import models

from benchwright.models import User
from benchwright.models.notices import restored
from evaluation.models.runs import Board
from exports.models import Release


class Suite(models.Model):
    """Benchmarks that are reported together. It belongs to no one project."""

    slug = models.CharField(max_length=64, unique=True)
    name = models.CharField(max_length=200)
    owner = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    ways = models.JSONField(
        default=dict, help_text="For a model, the names that it is scored under."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["slug"]


class Part(models.Model):
    """One benchmark of a suite: a release, or results that were imported."""

    suite = models.ForeignKey(Suite, models.CASCADE, related_name="parts")
    ability = models.CharField(max_length=100)
    release = models.ForeignKey(Release, models.PROTECT, null=True, related_name="+")
    judge = models.CharField(max_length=200, blank=True, help_text="Empty for the usual one.")
    board = models.ForeignKey(
        Board, models.PROTECT, null=True, related_name="+", help_text="Null for the judge's newest."
    )
    imported = models.JSONField(null=True, help_text="The file's name and hash, and its scores.")

    class Meta:
        ordering = ["id"]

    @property
    def title(self) -> str:
        if self.release:
            return f"{self.release.project.slug} {self.release.version}"
        return "AgentBench"


class Edition(models.Model):
    """A suite's report, which never changes."""

    suite = models.ForeignKey(Suite, models.PROTECT, related_name="editions")
    version = models.CharField(max_length=64)
    content = models.TextField(help_text="JSON as text, as it was hashed.")
    sha256 = models.CharField(max_length=64)
    notices = models.JSONField(
        null=True, help_text="The codes and values of its warnings. Not hashed."
    )
    releases = models.ManyToManyField(Release, related_name="+")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["suite", "version"], name="edition_once")]

    @cached_property
    def report(self) -> Any:
        """A `Report`, as evaluation/suites/combining.py describes it."""
        return restored(json.loads(self.content), self.notices)
