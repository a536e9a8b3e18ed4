"""Whether a set is approved. Derived from its revisions and its review each time, never stored."""

from functools import cached_property

from benchwright.access import Actor, role_in
from benchwright.models import EntryPoint, Role
from benchwright.text import digest
from curation.inference.prompts import RUBRIC, prompts_of
from exports.models import Publishing, QuestionSet, SetEvent, SetEventKind
from exports.releases.lineage import header_of
from exports.sets.checklist import ChecklistEntry, checklist_of
from exports.sets.contents import splits_of

_VERDICTS = (SetEventKind.APPROVE, SetEventKind.REQUEST_CHANGES)


class ApprovalStatus:
    def __init__(self, question_set: QuestionSet) -> None:
        self.set = question_set
        self.publishing = Publishing.of(question_set.project)
        self.events = list(question_set.events.select_related("user"))
        # The newest first.
        self.releases = list(question_set.releases.defer("header", "record"))
        rows = list(question_set.queries.values_list("pk", "revision", "dropped"))
        self.splits = splits_of(question_set)
        self.items = len(rows)
        # No waiver covers these.
        self.dropped = [pk for pk, _revision, dropped in rows if dropped]
        members = [(revision, self.splits.get(pk)) for pk, revision, _dropped in rows]
        project = question_set.project
        # The project may have been loaded before this transaction began.
        project.refresh_from_db(fields=["taxonomy_edits"])
        # Edits are counted, so that putting a text back does not revive an approval.
        edits = question_set.edits, project.taxonomy_edits, prompts_of(project)[RUBRIC].version
        self.content_hash = digest(members, edits, header_of(project), *self.publishing.metadata)

    @cached_property
    def checklist(self) -> list[ChecklistEntry]:
        return checklist_of(self.set, self.publishing.required, self.events, self.splits)

    @property
    def blocking(self) -> list[ChecklistEntry]:
        return [entry for entry in self.checklist if entry.required and entry.is_open]

    @property
    def ready(self) -> bool:
        return bool(self.items) and not (self.dropped or self.blocking)

    @property
    def approvals(self) -> list[SetEvent]:
        """The approvals of the set's current content."""
        return [
            event
            for event in self._verdicts
            if event.kind == SetEventKind.APPROVE and event.content_hash == self.content_hash
        ]

    @property
    def objections(self) -> list[SetEvent]:
        """The open requests for changes. Its curator's approval closes one; an edit does not."""
        return [
            event
            for event in self._verdicts
            if event.kind == SetEventKind.REQUEST_CHANGES and not self._precedes_release(event)
        ]

    @property
    def is_as_released(self) -> bool:
        """Whether the set is unchanged since its release, so that its review is closed.

        An edit or an erasure of one of its queries opens the review again.
        """
        return any(
            event.kind == SetEventKind.APPROVE
            and event.content_hash == self.content_hash
            and self._precedes_release(event)
            for event in self.events
        )

    @property
    def approved(self) -> bool:
        enough = len(self.approvals) >= self.publishing.approvers
        return enough and not self.objections and self.ready

    def _precedes_release(self, event: SetEvent) -> bool:
        return bool(self.releases) and event.created_at <= self.releases[0].created_at

    @cached_property
    def _verdicts(self) -> list[SetEvent]:
        """The newest verdict of each person who is still a curator."""
        newest = {event.user: event for event in self.events if event.kind in _VERDICTS}
        return [
            event
            for user, event in newest.items()
            if user.is_active
            and role_in(Actor(user, EntryPoint.PAGE), self.set.project) == Role.CURATOR
        ]
