import json
from functools import cached_property

from django.db import models

from benchwright.models import Project, User
from curation.models import Query, Revision
from exports.formats import Item


class QuestionSet(models.Model):
    """The queries that are proposed for a release, each at its current revision."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="sets")
    name = models.CharField(max_length=200)
    queries = models.ManyToManyField(Query, related_name="sets")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="unique_set_name")]


class Approval(models.Model):
    """Holds for as long as the set has the very revisions that were approved."""

    set = models.ForeignKey(QuestionSet, models.CASCADE, related_name="approvals")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    content_hash = models.CharField(max_length=32)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]


class Release(models.Model):
    """A snapshot that never changes."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="releases")
    version = models.CharField(max_length=64)
    set = models.ForeignKey(QuestionSet, models.PROTECT, null=True, related_name="releases")
    size = models.PositiveIntegerField()
    sha256 = models.CharField(max_length=64)
    # Canonical JSON as text, here and in the items: a JSON column need not keep the hashed bytes.
    header = models.TextField(help_text="What belongs to no one item: the taxonomy.")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    withdrawn_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["project", "version"], name="version_once")]


class ReleaseItem(models.Model):
    """Rows are stored in the release's order."""

    release = models.ForeignKey(Release, models.PROTECT, related_name="items")
    question_id = models.CharField(max_length=200)
    content = models.TextField()
    # Where the item came from. Exports read only `content`.
    query = models.ForeignKey(Query, models.PROTECT, related_name="release_items")
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="+")

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["release", "question_id"], name="unique_question_id")
        ]

    @cached_property
    def item(self) -> Item:
        return Item(**json.loads(self.content))
