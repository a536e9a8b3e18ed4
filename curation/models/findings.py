from __future__ import annotations

from itertools import filterfalse
from typing import TYPE_CHECKING

from django.db import models
from django.db.models import Exists, F, OuterRef, Q
from django.utils.translation import gettext_lazy as _

from benchwright.items.content import TEXT_FIELDS, WORDING_FIELDS, empty, is_string
from benchwright.models import Project, User
from benchwright.models.notices import HasNotices
from curation.models.histories import HistoryEntry
from curation.models.queries import Query, Revision, is_unchanged

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

OVERLAP = "overlap"
SUSPECT_REFERENCE = "suspect-reference"
ATTACHMENT_MISSING = "attachment-missing"
USES_TOOLS = "uses-tools"

# By the check's name. Later apps add their own.
LABELS: dict[str, StrOrPromise] = {
    "personal-name": _("May be a person's name"),
    "street-address": _("May be a street address"),
    "key-redacted": _("Redaction changed its key, options or tests"),
    "truncated": _("The log cut this text short"),
    ATTACHMENT_MISSING: _("It had an image, a file or audio that models will not get"),
    USES_TOOLS: _("The request offered tools that models will not get"),
    OVERLAP: _("Also in another file"),
    SUSPECT_REFERENCE: _("The panel agrees with itself, and not with the reference"),
}

# How much a check's open finding adds to a reference's doubt, by its name. Later apps add these.
DOUBTS: dict[str, float] = {}


class Finder(models.TextChoices):
    """What checked a reference. The flags of the pipeline's own stages have none."""

    RULE = "rule", _("Found by a rule")
    NLI = "nli", _("Found by the NLI model")
    MODEL = "model", _("Found by a model")
    TRIAL = "trial", _("Found by running it")
    PAGE = "page", _("Found by fetching the page")


class FindingQuerySet(models.QuerySet["Finding"]):
    def current(self) -> FindingQuerySet:
        """Those that still apply.

        A stage's finding lapses when an edit removes its words. A check's lapses at any edit.
        One about the log's request, such as its attachment, stays until a curator dismisses it.
        """
        in_string = Q()
        was_in_string = Q()
        same_strings = Q()
        for name in filter(is_string, WORDING_FIELDS):
            in_string |= Q(**{f"query__revision__{name}__contains": F("words")})
            was_in_string |= Q(**{f"revision__{name}__contains": F("words")})
            same_strings &= is_unchanged(name)
        # The database cannot look for words inside JSON, so such a field counts as a whole.
        has_json = Q()
        same_json = Q()
        for name in filterfalse(is_string, WORDING_FIELDS):
            if name != "history":
                has_json |= ~Q(**{f"revision__{name}": empty(name)})
                same_json &= is_unchanged(name)
        in_history = HistoryEntry.objects.filter(
            history=OuterRef("query__revision__stored_history"),
            message__content__contains=OuterRef("words"),
        )
        still_there = in_string | (has_json & same_json & ~was_in_string) | Q(Exists(in_history))
        same_texts = Q(*map(is_unchanged, TEXT_FIELDS))
        by_words = Q(finder="") & ~Q(words="")
        unchanged = (Q(finder="") & same_strings) | same_texts
        of_request = Q(name__in=[ATTACHMENT_MISSING, USES_TOOLS])
        return self.filter(of_request | (by_words & still_there) | (~by_words & unchanged))

    def open(self) -> FindingQuerySet:
        return self.current().filter(dismissed_at=None)

    def of_intake(self) -> FindingQuerySet:
        """Those that `ingest` raised. The others are shown on the pages of their own stages."""
        return self.filter(finder="").exclude(name__in=[OVERLAP, SUSPECT_REFERENCE])

    def of_references(self) -> FindingQuerySet:
        return self.filter(~Q(finder="") | Q(name=SUSPECT_REFERENCE))


class Finding(HasNotices):
    """Words in a query that a check wants a person to look at."""

    NOTICE_FIELDS = ("note",)

    project = models.ForeignKey(Project, models.CASCADE, related_name="findings")
    query = models.ForeignKey(Query, models.CASCADE, related_name="findings")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    name = models.CharField(max_length=32)
    finder = models.CharField(max_length=8, choices=Finder, blank=True)
    words = models.TextField(blank=True)
    marks = models.JSONField(default=list, help_text="Each a start and an end in the reference.")
    note = models.TextField(blank=True, help_text="What the evidence says instead, or the cause.")
    answer = models.ForeignKey(
        "Answer", models.CASCADE, null=True, related_name="+", help_text="What the panel said."
    )
    dismissed_at = models.DateTimeField(null=True)
    dismissed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    reason = models.TextField(blank=True, help_text="Why it was dismissed.")

    objects = FindingQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        indexes = [
            # Every page counts these, to say how many queries are ready to route.
            models.Index(
                fields=["project"], condition=Q(name=ATTACHMENT_MISSING), name="held_back_queries"
            )
        ]

    @property
    def label(self) -> str:
        return str(LABELS.get(self.name, self.name))

    @property
    def placeholder(self) -> str:
        return {"personal-name": "[NAME]", "street-address": "[ADDRESS]"}.get(self.name, "")
