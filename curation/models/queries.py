from collections.abc import Iterator
from copy import copy
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from benchwright.items.content import FIELDS, LABEL_FIELDS, ItemContent
from benchwright.items.kinds import ITEM_KINDS
from benchwright.models import Project, User
from benchwright.models.notices import HasNotices
from benchwright.text import copy_key
from curation.models.histories import HasHistory, load_histories, store_history
from curation.models.sources import Source


class Stage(models.TextChoices):
    """Where a query waits. A dropped query keeps its stage, and goes on from it if restored."""

    INGESTED = "ingested", _("Not scored yet")
    UNSCORED = "unscored", _("Could not be scored")
    SCORED = "scored", _("Ready to route")
    WRITE = "write", _("To write")
    VERIFY = "verify", _("To verify")
    ADJUDICATE = "adjudicate", _("To adjudicate")
    VERIFIED = "verified", _("Verified")
    # As a published benchmark had it. Nobody here has verified it.
    ADOPTED = "adopted", _("Adopted")


UNROUTED = [Stage.INGESTED, Stage.UNSCORED, Stage.SCORED]


class Reason(models.TextChoices):
    DUPLICATE = "duplicate", _("Exact copy")
    PARAPHRASE = "paraphrase", _("Paraphrase")
    EASY = "easy", _("Too easy")
    UNSEPARATING = "unseparating", _("Does not tell models apart")
    SURPLUS = "surplus", _("Surplus")
    UNSUITABLE = "unsuitable", _("Unsuitable")
    MANUAL = "manual", _("Dropped by a curator")
    EMPTY = "empty", pgettext_lazy("a question", "Empty")
    GREETING = "greeting", _("Only a greeting")
    NOISE = "noise", _("Noise")
    TOO_SHORT = "too_short", _("Too short")
    TOO_LONG = "too_long", _("Too long")
    LANGUAGE = "language", _("Another language")
    ERASED = "erased", _("Erased")


MERGED = [Reason.DUPLICATE, Reason.PARAPHRASE]
# What `difficulty` leaves out, and may take back.
PASSED_OVER = [Reason.EASY, Reason.UNSEPARATING, Reason.SURPLUS]
# Dropped for what they are. Their copies are still merged into them, and they into no other.
TURNED_DOWN = [Reason.UNSUITABLE, Reason.MANUAL]
SCREENED = [
    Reason.EMPTY,
    Reason.GREETING,
    Reason.NOISE,
    Reason.TOO_SHORT,
    Reason.TOO_LONG,
    Reason.LANGUAGE,
]
# A query with one of these reasons is not counted among the distinct questions.
NOT_DISTINCT = [*SCREENED, *MERGED, Reason.ERASED]

LANGUAGE_NAMES = {
    "zh": _("Chinese"),
    "en": _("English"),
    "ar": _("Arabic"),
    "de": _("German"),
    "es": _("Spanish"),
    "fr": _("French"),
    "he": _("Hebrew"),
    "hi": _("Hindi"),
    "id": _("Indonesian"),
    "it": _("Italian"),
    "ja": _("Japanese"),
    "ko": _("Korean"),
    "pt": _("Portuguese"),
    "ru": _("Russian"),
    "th": _("Thai"),
    "vi": _("Vietnamese"),
    "und": _("Unknown"),
}


class Origin(models.TextChoices):
    FILE = "file", _("From the file")
    MODEL = "model", _("From a model")
    PERSON = "person", _("From a person")


class Basis(models.TextChoices):
    """What a score was measured against."""

    REFERENCE = "reference", _("Against the reference")
    CRITERIA = "criteria", _("By its criteria")
    UNAIDED = "unaided", _("Judged with no reference")
    WITHHELD = "withheld", _("Judged with the reference withheld")
    CHECKED = "checked", _("Checked by machine")
    DISAGREEMENT = "disagreement", _("Panel disagreement")
    RECORDED = "recorded", _("Recorded ratings")
    UNRANKED = "unranked", _("Unranked")


# The label of `Basis.REFERENCE` where a model wrote the reference.
AGAINST_DRAFT = _("Against a model's draft")
KIND_NAMES = list(ITEM_KINDS)
# The `started_from` of a revision that only puts a placeholder in the place of personal data.
REDACTION = "redaction"
_STARTS = {
    REDACTION: _("Personal data replaced"),
    "draft": _("Started from the model's draft"),
    "model": _("Started from the answer of %(name)s"),
    "revision": _("Started from revision %(name)s"),
    "query": _("Taken from #%(name)s, which was merged into this query"),
    "mapping": _("The log's label was mapped or cleared"),
}
# A revision's labels, and where they came from.
LABEL_COLUMNS = (*LABEL_FIELDS, "category_origin", "category_confidence")
# The fields of an item that are columns of a revision. Its history is in tables of its own.
COLUMN_FIELDS = tuple(name for name in FIELDS if name != "history")


def is_unchanged(name: str) -> models.Q:
    """For a row with a `revision`: whether its query's current one has the same in this field."""
    column = "stored_history" if name == "history" else name
    same = models.Q(**{f"revision__{column}": models.F(f"query__revision__{column}")})
    if name == "history":
        # In SQL, one null does not equal another.
        same |= models.Q(revision__stored_history=None, query__revision__stored_history=None)
    return same


class QueryQuerySet(models.QuerySet["Query"]):
    def kept(self) -> "QueryQuerySet":
        return self.filter(dropped="")

    def distinct_questions(self) -> "QueryQuerySet":
        return self.exclude(dropped__in=NOT_DISTINCT)

    def uncompared(self) -> "QueryQuerySet":
        return self.contenders().filter(compared=False)

    def sample(self, size: int | None) -> list[int]:
        """A sample's ids, by fingerprint: unbiased, repeatable, and part of any larger sample."""
        return sorted(self.order_by("fingerprint").values_list("pk", flat=True)[:size])

    def contenders(self) -> "QueryQuerySet":
        """The kept queries, and those that a rerun of `difficulty` may bring back."""
        return self.filter(dropped__in=["", *PASSED_OVER])


class Query(models.Model):
    """One row of a log, and where it stands. Its text is in its revisions."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="queries")
    source_file = models.ForeignKey(Source, models.RESTRICT, null=True, related_name="queries")
    written = models.BooleanField(default=False, help_text="By a member, and not from a log.")
    line = models.PositiveBigIntegerField(null=True)
    source_id = models.CharField(max_length=200, blank=True)
    fingerprint = models.CharField(max_length=32, help_text="Of its content and occurrence number.")
    metadata = models.JSONField(default=dict)
    asked_at = models.DateTimeField(null=True, help_text="The time that its metadata gives.")
    language = models.CharField(max_length=8, choices=LANGUAGE_NAMES, default="und")
    redacted = models.JSONField(default=list, help_text="The kinds of data that were replaced.")
    # Null only inside the transaction that makes the query and its first revision.
    revision = models.ForeignKey("Revision", models.RESTRICT, null=True, related_name="+")

    stage = models.CharField(max_length=16, choices=Stage, default=Stage.INGESTED)
    compared = models.BooleanField(default=False, help_text="Whether dedup has seen it.")
    skimmed = models.BooleanField(default=False, help_text="A full dedup should look again.")
    touched = models.BooleanField(default=False, help_text="Protects it from machine drops.")
    # These two repeat the Drop that is in force, so that lists and counts need no join.
    dropped = models.CharField(max_length=16, choices=Reason, blank=True)
    duplicate_of = models.ForeignKey(
        "self", models.RESTRICT, null=True, related_name="duplicates", db_index=False
    )

    difficulty = models.FloatField(null=True)
    separation = models.FloatField(null=True, help_text="Stronger models' lead over weaker ones.")
    difficulty_basis = models.CharField(max_length=16, choices=Basis, blank=True)
    difficulty_answers = models.PositiveSmallIntegerField(
        null=True, help_text="How many members were asked, if a thrifty run stopped early."
    )
    difficulty_run = models.ForeignKey(
        "DifficultyRun", models.SET_NULL, null=True, related_name="+", db_index=False
    )

    objects = QueryQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["project", "fingerprint"], name="row_added_once")
        ]
        indexes = [
            models.Index(fields=["project", "dropped", "stage"]),
            models.Index(fields=["project", "source_id"]),
            # Partial, here and for revisions, so that an import has fewer indexes to write.
            models.Index(
                fields=["duplicate_of"],
                condition=models.Q(duplicate_of__isnull=False),
                name="merged_queries",
            ),
            models.Index(
                fields=["project"], condition=models.Q(written=True), name="written_queries"
            ),
        ]

    @property
    def current(self) -> "Revision":
        assert self.revision is not None
        return self.revision

    def as_of(self, revision: "Revision") -> "Query":
        """A copy whose current revision is an earlier one. It is for reading, and is not saved."""
        earlier = copy(self)
        earlier.revision = revision
        return earlier

    def revise(self, origin: Origin, author: User | None, **changes: Any) -> "Revision":
        """Append a revision with the changes, and make it the current one."""
        old = self.current
        fields = {f.attname: getattr(old, f.attname) for f in old._meta.concrete_fields}
        fields.update(id=None, number=old.number + 1, origin=origin, started_from="")
        if "reference" in changes:
            fields.update(verbatim=False, pasted=None)
        fields.update(changes)
        if "history" in changes:
            fields["stored_history_id"] = store_history(self.project_id, changes["history"])
        fields.update(author_id=author.pk if author else None)
        relabelled = changes.keys() - {"started_from"} <= set(LABEL_COLUMNS)
        fields.update(labels_only=relabelled or fields["started_from"] == REDACTION)
        fields.update(copy_key=copy_key(fields["question"]))
        self.revision = Revision.objects.create(**fields)
        self.save(update_fields=["revision"])
        return self.revision


class RevisionQuerySet(models.QuerySet["Revision"]):
    def contents(self) -> Iterator[tuple[int, int, ItemContent]]:
        """Each one's id, its query's id and its content. Quicker than loading whole rows."""
        rows = self.values_list("pk", "query", "stored_history", *COLUMN_FIELDS)
        histories = load_histories(history for _pk, _query, history, *_values in rows)
        for pk, query_id, history, *values in rows:
            fields = dict(zip(COLUMN_FIELDS, values, strict=True))
            yield pk, query_id, ItemContent(history=list(histories[history]), **fields)


class Revision(HasHistory):
    """A snapshot of a query's content, with an attribute for each field of it. Append-only."""

    query = models.ForeignKey(Query, models.CASCADE, related_name="revisions", db_index=False)
    number = models.PositiveIntegerField(default=1)
    origin = models.CharField(max_length=8, choices=Origin)
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    labels_only = models.BooleanField(default=False, help_text="Its author wrote none of the text.")
    started_from = models.CharField(
        max_length=255,
        blank=True,
        help_text="draft, model:NAME, revision:NUMBER, query:ID, mapping:ID or redaction.",
    )
    created_at = models.DateTimeField(auto_now_add=True)

    question = models.TextField()
    copy_key = models.BigIntegerField(
        null=True, db_index=True, help_text="A hash by which erasure finds the question's copies."
    )
    category = models.CharField(max_length=200, blank=True)
    subcategory = models.CharField(max_length=200, blank=True)
    category_origin = models.CharField(max_length=8, choices=Origin, blank=True)
    category_confidence = models.FloatField(null=True)
    kind = models.CharField(max_length=16, default="open")
    payload = models.JSONField(default=dict, help_text="What the item's kind needs besides.")
    reference = models.TextField(blank=True)
    reference_origin = models.CharField(max_length=8, choices=Origin, blank=True)
    verbatim = models.BooleanField(default=False, help_text="A person gave a model's very words.")
    pasted = models.FloatField(null=True, help_text="The reference's share, if the editor saw it.")
    criteria = models.JSONField(default=list, help_text="A list of {text, points}.")
    criteria_origin = models.CharField(max_length=8, choices=Origin, blank=True)
    evidences = models.JSONField(default=list, help_text="A list of {url, quote}.")

    objects = RevisionQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["query", "number"], name="linear_history")]
        indexes = [
            models.Index(
                fields=["author"],
                condition=models.Q(author__isnull=False),
                name="written_revisions",
            ),
            models.Index(
                fields=["stored_history"],
                condition=models.Q(stored_history__isnull=False),
                name="revisions_with_history",
            ),
        ]

    @property
    def content(self) -> ItemContent:
        return ItemContent(**{name: getattr(self, name) for name in FIELDS})

    @property
    def posed(self) -> str:
        return self.content.posed

    @property
    def question_key(self) -> str:
        return self.content.question_key

    def with_values(self, **values: Any) -> "Revision":
        """A copy with other values in these columns. It is for reading, and is not saved."""
        changed = copy(self)
        for name, value in values.items():
            setattr(changed, name, value)
        return changed

    @property
    def is_drafted(self) -> bool:
        return self.reference_origin == Origin.MODEL

    @property
    def has_drafted_criteria(self) -> bool:
        return self.criteria_origin == Origin.MODEL

    @property
    def has_answer(self) -> bool:
        return bool(self.reference.strip() or self.criteria)

    @property
    def is_written(self) -> bool:
        """Whether there is something to verify, and no part of it is still a model's draft."""
        return self.has_answer and not (self.is_drafted or self.has_drafted_criteria)

    @property
    def start_label(self) -> str:
        kind, _colon, name = self.started_from.partition(":")
        return str(_STARTS[kind]) % {"name": name} if kind else ""


class Drop(HasNotices):
    """Why a query was dropped, with the evidence. An undo keeps the row."""

    NOTICE_FIELDS = ("note",)

    query = models.ForeignKey(Query, models.CASCADE, related_name="drops")
    reason = models.CharField(max_length=16, choices=Reason)
    match = models.ForeignKey(Query, models.RESTRICT, null=True, related_name="+")
    score = models.FloatField(
        null=True, help_text="The likelihood of the match, the difficulty, or the separation."
    )
    note = models.TextField(blank=True)
    by_machine = models.BooleanField(default=True)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    undone_at = models.DateTimeField(null=True)
    undone_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    overruled = models.BooleanField(default=False, help_text="Undone by a person, for good.")

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["query"], condition=models.Q(undone_at=None), name="one_standing_drop"
            )
        ]
