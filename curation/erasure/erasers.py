"""What each app that stores a query's text gives to erasure, and this app's own part."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor
from benchwright.database.bulk import among
from benchwright.items.content import TEXT_FIELDS, empty_values
from benchwright.judging.raters import PERSON
from benchwright.llm.replies import Status
from benchwright.models import Job, Project
from benchwright.text import copy_key, fold
from curation.erasure.identity import contexts_of, questions_of, with_texts
from curation.erasure.own_words import WRITTEN_ANSWER
from curation.erasure.quotes import Place, Quote, Reach
from curation.erasure.turns import own_messages
from curation.log_templates.stored import templates_of
from curation.models import (
    Answer,
    Category,
    Drop,
    Erasure,
    Finding,
    Origin,
    Original,
    Overlap,
    PanelVote,
    Placing,
    Query,
    Rating,
    Rejection,
    Revision,
    Screening,
)
from curation.privacy.erased import ERASED, OPENS_HISTORY, key_in_context
from curation.queries.subjects import subject_of
from curation.vectors import hashes_of

# The labels of what goes with a query, by the names that the API gives.
OWNED = {
    "revisions": _("Revisions"),
    "answers": _("Models' replies"),
    "ratings": _("Ratings"),
    "comments": _("Comments"),
    "reviews": _("Reviews"),
    "errata": _("Errata"),
}


class Eraser:
    """`ids` are the query and its copies. `before` are other queries' revisions that quoted it."""

    # Where its words may stand in rows that are not its own.
    places: Sequence[Place] = ()

    def owned(self, project: Project, ids: list[int]) -> dict[str, QuerySet[Any]]:
        """The rows that lose all their text, by a name in `OWNED`."""
        return {}

    def versions(self, ids: list[int], before: Sequence[Revision]) -> list[str]:
        """The releases that hold the words."""
        return []

    def erase(self, actor: Actor, project: Project, ids: list[int]) -> None:
        """Called inside the transaction."""

    def follow(self, actor: Actor, before: Sequence[Revision]) -> None:
        """Called inside the transaction, once these revisions have lost the words."""

    def versions_with_metadata(self, quotes: Sequence[Quote]) -> list[str]:
        """The releases that hold the words as other queries' metadata."""
        return []

    def follow_metadata(self, actor: Actor, quotes: Sequence[Quote]) -> None:
        """Called inside the transaction, to take the words out of copies of that metadata."""


ERASERS: dict[type[Eraser], Eraser] = {}


def register(eraser: Eraser) -> None:
    ERASERS[type(eraser)] = eraser


def query_place(
    name: str, label: Any, model: Any, fields: tuple[str, ...], reach: Reach, **options: Any
) -> Place:
    """For a model that has a `query`."""
    return Place(name, label, model, fields, reach, "query__project", "query", **options)


REVISIONS = query_place("revision", _("Revision"), Revision, TEXT_FIELDS, Reach.NONE)


class CurationEraser(Eraser):
    places = (
        REVISIONS,
        query_place(
            "reference",
            _("Reference answer"),
            Revision,
            WRITTEN_ANSWER,
            Reach.IF_DISTINCTIVE,
            only=Q(reference_origin=Origin.PERSON) | Q(criteria_origin=Origin.PERSON),
        ),
        Place(
            "metadata", _("Metadata"), Query, ("metadata",), Reach.IF_DISTINCTIVE, "project", "pk"
        ),
        query_place(
            "original",
            _("Original"),
            Original,
            ("content", "history"),
            Reach.IF_DISTINCTIVE,
            only=Q(content__has_key="metadata"),
            secret=True,
        ),
        query_place("reply", _("Reply"), Answer, ("text", "reason", "reasoning"), Reach.NONE),
        query_place(
            "rating",
            _("Rating"),
            Rating,
            ("reasons", "verdicts"),
            Reach.ALL,
            only=Q(rater__startswith=PERSON),
        ),
        query_place("screening", _("Screening"), Screening, ("reason",), Reach.NONE),
        query_place(
            "finding",
            _("Flag"),
            Finding,
            ("words", "note", "reason"),
            Reach.ALL,
            only=~Q(reason=""),
        ),
        query_place("drop", _("Reason for a drop"), Drop, ("note",), Reach.ALL),
        Place(
            "overlap", _("Overlap"), Overlap, ("text",), Reach.IF_DISTINCTIVE, "finding__project"
        ),
        Place(
            "rejected_row",
            _("Rejected row"),
            Rejection,
            ("reason", "excerpt"),
            Reach.IF_DISTINCTIVE,
            "source__project",
        ),
        Place(
            "category",
            _("Category"),
            Category,
            ("description", "examples"),
            Reach.IF_DISTINCTIVE,
            "project",
        ),
        Place(
            "job", _("Job"), Job, ("warnings", "error", "result"), Reach.IF_DISTINCTIVE, "project"
        ),
    )

    def owned(self, project: Project, ids: list[int]) -> dict[str, QuerySet[Any]]:
        revisions = Revision.objects.filter(query__in=among(ids))
        answers = project.answers.filter(prompt_hash__in=among(_own_hashes(project, ids)))
        # A paraphrase that was merged with it may have been scored on these answers.
        ratings = Rating.objects.filter(Q(query__in=among(ids)) | Q(answer__in=answers))
        return {"revisions": revisions, "answers": answers, "ratings": ratings}

    def erase(self, actor: Actor, project: Project, ids: list[int]) -> None:
        messages = own_messages(project, ids)
        turns = {(each.text, context) for each in messages for context in each.contexts}
        for query in with_texts(ids):
            turns.update(product(questions_of(query).all, {*contexts_of(query), OPENS_HISTORY}))
        keys = [Erasure(project=project, key=key_in_context(*turn)) for turn in turns]
        Erasure.objects.bulk_create(keys, ignore_conflicts=True)
        _forget_keywords(project, {text for text, _context in turns})

        owned = self.owned(project, ids)
        _forget_vectors(project, owned["revisions"])
        owned["ratings"].delete()
        owned["answers"].delete()
        for model in (Screening, Placing, Original, Finding, PanelVote):
            model.objects.filter(query__in=among(ids)).delete()
        Drop.objects.filter(query__in=among(ids)).update(note="", notices=None)
        blanks = empty_values(name for name in TEXT_FIELDS if name != "history")
        owned["revisions"].update(copy_key=None, stored_history=None, **blanks)
        Query.objects.filter(pk__in=among(ids)).update(
            source_id="",
            metadata={},
            asked_at=None,
            redacted=[],
            difficulty=None,
            separation=None,
            difficulty_basis="",
            difficulty_answers=None,
        )

    def follow(self, actor: Actor, before: Sequence[Revision]) -> None:
        for old in before:
            new = Revision.objects.get(pk=old.pk)
            if new.question_key != old.question_key:
                _rekey(old, new)
            old.query.findings.filter(words=ERASED).delete()


def _own_hashes(project: Project, ids: list[int]) -> list[str]:
    """Replies are filed by the redacted question, which another person's query may have too."""
    revisions = list(Revision.objects.filter(query__in=among(ids)).exclude(question=""))
    lookalikes = Revision.objects.filter(copy_key__in={revision.copy_key for revision in revisions})
    lookalikes = lookalikes.exclude(query__in=among(ids)).select_related("query")
    theirs = {other.question_key for other in lookalikes if other.query.project_id == project.pk}
    return list({revision.question_key for revision in revisions} - theirs)


def _rekey(old: Revision, new: Revision) -> None:
    """Move the stored replies and ratings to the key of the question as it reads now."""
    project = old.query.project
    old_hash = old.question_key
    new_hash = new.question_key
    Revision.objects.filter(pk=new.pk).update(copy_key=copy_key(new.question))
    _forget_vectors(project, [old])
    for answer in project.answers.filter(prompt_hash=old_hash):
        alike = project.answers.filter(
            prompt_hash=new_hash, model=answer.model, settings=answer.settings
        )
        # Other attempts and generations of a sample share its number, and are found by it.
        complete = alike.filter(status=Status.OK, generation=answer.generation)
        if answer.status == Status.OK and complete.filter(sample=answer.sample).exists():
            answer.sample = max(alike.values_list("sample", flat=True)) + 1
        answer.prompt_hash = new_hash
        answer.save(update_fields=["prompt_hash", "sample"])
    old.query.ratings.filter(key=old_hash).update(key=new_hash)


def _forget_vectors(project: Project, revisions: Iterable[Revision]) -> None:
    templates = templates_of(project)
    texts: set[str] = set()
    for revision in revisions:
        texts.update(templates.all_forms(revision.question))
        texts.add(subject_of(revision.question, revision.history, templates))
    hashes = [key for text in texts for key in hashes_of(text)]
    project.vectors.filter(text_hash__in=among(hashes)).delete()


def _forget_keywords(project: Project, questions: set[str]) -> None:
    words = fold(" ".join(questions))
    for topic in project.topics.all():
        topic.keywords = [keyword for keyword in topic.keywords if keyword not in words]
        topic.save(update_fields=["keywords"])
