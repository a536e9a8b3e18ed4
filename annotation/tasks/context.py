"""All that the holder of a task is shown.

Pages, the API and commands read it from here alone, so verification is blind in all three.
"""

from functools import cached_property
from typing import Any

from django.db.models import Prefetch
from django.utils.translation import gettext as _

from annotation.checks.runner import Alert, CheckRunner
from annotation.evidence.sources import Citation, citations_in
from annotation.models import Autosave, Policy, Review, Task, TaskKind, TaskState, Verdict
from annotation.revisions.history import RevisionChanges, versions_of, with_changes
from annotation.tasks.comments import ShownComment, thread_of, thread_of_control
from annotation.tasks.composing import StartingText, compose, starting_texts
from annotation.tasks.control_tasks import findings_on
from annotation.tasks.outcomes import verdicts_on
from annotation.tasks.own_answers import autosave_of
from benchwright.access import Actor, require
from benchwright.errors import Conflict
from benchwright.items.content import ItemContent
from benchwright.models import Role
from curation.models import Revision
from curation.queries.slices import value_at

_MOST_SIDE_BY_SIDE = 4


class TaskContext:
    def __init__(self, actor: Actor, task: Task) -> None:
        self.actor = actor
        self.task = task
        self.content = task.content

    @cached_property
    def policy(self) -> Policy:
        return Policy.of(self.task.project)

    @cached_property
    def check_runner(self) -> CheckRunner:
        return CheckRunner(self.task.project, self.policy)

    @cached_property
    def autosave(self) -> Autosave:
        return autosave_of(self.actor, self.task)

    @cached_property
    def reference_hidden(self) -> bool:
        """Whether the verifier has yet to give their own answer before seeing it."""
        verifying = self.task.kind == TaskKind.VERIFY and self.task.state != TaskState.DONE
        answer_first = self.policy.answer_first or self.task.answer_first
        return verifying and answer_first and not self.autosave.own_answer

    @property
    def visible_revision(self) -> Revision | None:
        return None if self.reference_hidden else self.content

    @property
    def visible_content(self) -> ItemContent:
        whole = self.content.content
        return whole.without_answer() if self.reference_hidden else whole

    @cached_property
    def metadata(self) -> dict[str, Any]:
        """As much of the row's as the policy shows."""
        metadata = self.task.query.metadata
        values = {key: value_at(metadata, key) for key in self.policy.shown_metadata}
        return {key: value for key, value in values.items() if value is not None}

    @cached_property
    def citations(self) -> list[Citation]:
        return [] if self.reference_hidden else citations_in(self.content)

    @cached_property
    def objections(self) -> list[Review]:
        """The verdicts that sent it back or to adjudication. A verify task has none."""
        cause = self.task.cause
        if cause is None:
            return []
        if cause.task.kind != TaskKind.VERIFY or cause.verdict == Verdict.UNANSWERABLE:
            return [cause]
        return list(verdicts_on(cause.revision_id).exclude(verdict=Verdict.ACCEPT))

    @cached_property
    def curator_notes(self) -> list[str]:
        """What curators have said of the text as it stands, such as an erratum."""
        said = self.task.query.comments.filter(during="", created_at__gte=self.content.created_at)
        return list(said.values_list("text", flat=True))

    @cached_property
    def starts(self) -> list[StartingText]:
        return starting_texts(self.task.query) if self.task.kind == TaskKind.WRITE else []

    @cached_property
    def history(self) -> list[RevisionChanges]:
        """For a writer, the newest first. Its templates and serializers name no author."""
        versions = versions_of(self.task.query) if self.task.kind == TaskKind.WRITE else []
        return versions[::-1] if len(versions) > 1 else []

    @cached_property
    def disputed(self) -> list[RevisionChanges]:
        """For an adjudicator: the versions that were judged, and the current one."""
        if self.task.kind != TaskKind.ADJUDICATE:
            return []
        reviews = Prefetch("reviews", Review.objects.select_related("reviewer"))
        revisions = self.task.query.revisions.select_related("author").prefetch_related(reviews)
        judged = [
            revision
            for revision in revisions
            if revision.pk == self.content.pk or (revision.has_answer and revision.reviews.all())
        ]
        return with_changes(judged)[-_MOST_SIDE_BY_SIDE:]

    @cached_property
    def thread(self) -> list[ShownComment]:
        if self.task.control_id and not self.reference_hidden:
            return thread_of_control(self.actor, self.task)
        named = self.task.kind == TaskKind.ADJUDICATE
        return [] if self.reference_hidden else thread_of(self.actor, self.task.query, named=named)

    @property
    def has_acceptable_version(self) -> bool:
        revisions = [version.revision for version in self.disputed]
        return any(revision.is_written for revision in revisions)

    def chosen_revision(self, number: int | None) -> Revision:
        """The disputed revision that an adjudicator has chosen, or else the current one."""
        for version in self.disputed:
            if version.revision.number == number:
                return version.revision
        return self.content

    def alerts(
        self, typed: dict[str, Any] | None = None, version: int | None = None
    ) -> list[Alert]:
        """What the checks find in the stored text, in a chosen version, or in what was typed."""
        content = self.chosen_revision(version)
        if typed is not None:
            content = compose(self.task, strict=False, **typed).revision
        if self.reference_hidden or not content.has_answer:
            return []
        findings = findings_on(self.task, self.check_runner, content)
        self.check_runner.request_readings(self.task.query_id)
        if self.task.kind == TaskKind.VERIFY:
            # Another verifier's reason would give their verdict away.
            verdicts = Review.objects.filter(revision=content.pk, task__kind=TaskKind.VERIFY)
            others = set(verdicts.values_list("reviewer", flat=True))
            for finding in findings:
                # On a control, a reason may be that of a curator who has vouched for it.
                if finding.dismissed_by_id in others or self.task.control_id:
                    finding.dismissed_at = None
                    finding.reason = ""
        return self.check_runner.alerts(findings)


def task_context(actor: Actor, task: Task) -> TaskContext:
    """Raises `Conflict` unless the task was handed out to the actor."""
    role = Role.CURATOR if task.kind == TaskKind.ADJUDICATE else Role.ANNOTATOR
    require(actor, task.project, role)
    if task.holder_id != actor.person.pk or task.revision_id is None:
        raise Conflict(_("You do not hold this task."))
    return TaskContext(actor, task)
