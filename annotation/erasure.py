"""Erasing a query's text from comments, verdicts, autosaves and the guidelines."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotation.checks.readings import unread_claims
from annotation.editing.actions import record_erased_quote
from annotation.models import (
    Autosave,
    Comment,
    Control,
    ControlVerdict,
    CriteriaTrial,
    Policy,
    Review,
    Skip,
    Snapshot,
    Task,
    TaskState,
)
from benchwright.access import Actor
from benchwright.database.bulk import among
from benchwright.models import Project
from curation.erasure.erasers import Eraser, query_place
from curation.erasure.quotes import Place, Reach
from curation.models import Revision


class WorkEraser(Eraser):
    places = (
        query_place("comment", _("Comment"), Comment, ("text",), Reach.ALL),
        Place(
            "review",
            _("Verdict"),
            Review,
            ("comment", "own_answer"),
            Reach.ALL,
            "task__project",
            "task__query",
        ),
        Place(
            "skip",
            _("Reason to skip"),
            Skip,
            ("reason",),
            Reach.ALL,
            "task__project",
            "task__query",
        ),
        query_place("control", _("Control"), Control, ("note", "planted"), Reach.IF_DISTINCTIVE),
        Place(
            "control_verdict",
            _("Verdict"),
            ControlVerdict,
            ("comment",),
            Reach.ALL,
            "task__project",
            "task__query",
        ),
        query_place(
            "autosave",
            _("Unsubmitted text"),
            Autosave,
            ("content", "own_answer"),
            Reach.IF_DISTINCTIVE,
            secret=True,
        ),
        query_place(
            "trial",
            _("Unsubmitted text"),
            CriteriaTrial,
            ("reference", "criteria"),
            Reach.IF_DISTINCTIVE,
            secret=True,
        ),
        Place("guidelines", _("Guidelines"), Policy, ("guidelines",), Reach.ALL, "project"),
    )

    def owned(self, project: Project, ids: list[int]) -> dict[str, QuerySet[Any]]:
        return {
            "comments": Comment.objects.filter(query__in=among(ids)),
            "reviews": Review.objects.filter(task__query__in=among(ids)),
        }

    def erase(self, actor: Actor, project: Project, ids: list[int]) -> None:
        tasks = Task.objects.filter(query__in=among(ids))
        tasks.filter(state=TaskState.OPEN).update(
            state=TaskState.CANCELLED, finished_at=timezone.now()
        )
        # A comment may give the question away even without quoting it, so all of it goes.
        Review.objects.filter(task__in=tasks).update(comment="", own_answer="")
        Skip.objects.filter(task__in=tasks).update(reason="")
        for model in (Autosave, Comment, Control, CriteriaTrial, Snapshot):
            model.objects.filter(query__in=among(ids)).delete()
        # Any claim that waits to be read may quote it. Whoever needs one asks again.
        unread_claims(project).delete()

    def follow(self, actor: Actor, before: Sequence[Revision]) -> None:
        for old in before:
            if old.pk == old.query.revision_id:
                record_erased_quote(actor, old.query)
