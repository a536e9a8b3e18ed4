from collections.abc import Iterator
from functools import cached_property

from django.db import models

from benchwright.models import Project, User
from curation.models import Query, Revision
from exports.formats.item import TEST, Item
from exports.models.sets import QuestionSet

_CHUNK_SIZE = 2000


class _Published(models.Manager["Release"]):
    def get_queryset(self) -> models.QuerySet["Release"]:
        return super().get_queryset().filter(is_published=True)


class _OfPublished(models.Manager["ReleaseItem"]):
    def get_queryset(self) -> models.QuerySet["ReleaseItem"]:
        return super().get_queryset().filter(release__is_published=True)


class Release(models.Model):
    """A snapshot that never changes. While it is being built, only `with_unfinished` finds it."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="releases")
    version = models.CharField(max_length=64)
    set = models.ForeignKey(
        QuestionSet,
        models.PROTECT,
        null=True,
        related_name="releases",
        help_text="Null if adopted.",
    )
    size = models.PositiveIntegerField()
    sha256 = models.CharField(max_length=64)
    # Canonical JSON as text, here and in the items: a JSON column need not keep the hashed bytes.
    header = models.TextField(help_text="What belongs to no one item: the taxonomy and the rubric.")
    record = models.JSONField(default=dict, help_text="The facts of its data card. Not hashed.")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    withdrawn_at = models.DateTimeField(null=True)
    withdrawn_because = models.TextField(blank=True)
    erased = models.BooleanField(default=False, help_text="An item's text is gone.")
    is_published = models.BooleanField(default=True)

    objects = _Published()
    with_unfinished = models.Manager["Release"]()

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["project", "version"],
                condition=models.Q(is_published=True),
                name="published_once",
            )
        ]

    @property
    def items(self) -> models.QuerySet["ReleaseItem"]:
        return self.stored_items(manager="with_unfinished").all()

    def contents(self) -> Iterator[tuple[int, str]]:
        """Each item's number and JSON, in order. Read in chunks, so that no cursor stays open."""
        rows = self.items.values_list("pk", "number", "content")
        last_pk = 0
        while chunk := list(rows.filter(pk__gt=last_pk)[:_CHUNK_SIZE]):
            for pk, number, content in chunk:
                last_pk = pk
                yield number, content

    def all_items(self) -> Iterator[Item]:
        return (Item.from_json(content) for _number, content in self.contents())


class ReleaseItem(models.Model):
    """Rows are stored in the release's order."""

    release = models.ForeignKey(Release, models.PROTECT, related_name="stored_items")
    question_id = models.CharField(max_length=200)
    number = models.BigIntegerField(help_text="Stands for the id where that must be an integer.")
    content = models.TextField()
    # These two repeat the content, so that the next release need not parse every earlier one.
    split = models.CharField(max_length=8, default=TEST)
    no_evidences = models.BooleanField(default=False, help_text="Null, and not an empty list.")
    # Where the item came from. Exports do not read these.
    query = models.ForeignKey(Query, models.PROTECT, related_name="release_items")
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="+")

    objects = _OfPublished()
    with_unfinished = models.Manager["ReleaseItem"]()

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["release", "question_id"], name="unique_question_id")
        ]

    @cached_property
    def item(self) -> Item:
        return Item.from_json(self.content)

    @cached_property
    def as_query(self) -> Query:
        """Its query as it was released."""
        return self.query.as_of(self.revision)


class Erratum(models.Model):
    """A reported error in a released item. The fix goes into the query, and a later release."""

    item = models.ForeignKey(ReleaseItem, models.PROTECT, related_name="errata")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    text = models.TextField()
    revision = models.ForeignKey(
        Revision, models.PROTECT, related_name="+", help_text="The query's, at the time."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
