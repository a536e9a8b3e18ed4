"""`--draft-with`: references for the panel to be scored against."""

from collections.abc import Iterator, Sequence

from benchwright.database.bulk import among
from benchwright.items.finals.stances import declines
from benchwright.items.kinds import JUDGED
from benchwright.jobs.lease import Lease
from benchwright.llm.replies import Status, reply_from_text
from benchwright.models import LanguageModel, Project
from curation.difficulty.panel import PanelMember, find_answers
from curation.draft import DraftJob
from curation.inference.requests import ModelRequest, attempts_of, obstacle
from curation.inference.runner import Plan
from curation.models import Answer, Origin, Purpose, Query
from curation.models.answers import RECORDED, RECORDED_DRAFT
from curation.models.queries import QueryQuerySet
from curation.queries.ordering import in_chunks


class Drafter:
    """Drafts for those of these queries that have no reference. A recorded answer comes first."""

    def __init__(self, project: Project, name: str, ids: Sequence[int]) -> None:
        self._project = project
        self._name = name
        self.model = LanguageModel.objects.filter(name=name).first()
        self._job = DraftJob(project, {"model": name}) if self.model else None
        self.ids = _lacking(project).filter(pk__in=among(ids)).sample(None)

    def plans(self) -> dict[LanguageModel, Plan]:
        def requests() -> Iterator[ModelRequest]:
            for chunk in in_chunks(self.ids):
                recorded = self._recorded(chunk)
                yield from (self._request(query) for query in chunk if query.pk not in recorded)

        return {self.model: requests} if self.model else {}

    def apply(self, lease: Lease) -> dict[int, str]:
        """Store the drafts. Returns, by query id, why a reply could not be used."""
        obstacles = {}
        for chunk in in_chunks(self.ids):
            replies = self._recorded(chunk)
            asked = [query for query in chunk if query.pk not in replies]
            if self.model:
                found = attempts_of(self._project, self.model, list(map(self._request, asked)))
                for query, attempts in zip(asked, found, strict=True):
                    if attempts.usable:
                        replies[query.pk] = attempts.usable
                    else:
                        obstacles[query.pk] = obstacle(self._name, attempts.latest)
            else:
                for pk, failed in self._all_recorded(asked).items():
                    obstacles[pk] = obstacle(self._name, failed)
            with lease.commit():
                # Read again: people have gone on working.
                unchanged = _lacking(self._project).filter(revision__in=[q.current for q in chunk])
                for query in unchanged.filter(pk__in=replies).select_related("revision"):
                    self._take(query, replies[query.pk])
        return obstacles

    def _request(self, query: Query) -> ModelRequest:
        assert self._job
        return self._job.request(query)

    def _recorded(self, queries: Sequence[Query]) -> dict[int, Answer]:
        found = self._all_recorded(queries)
        return {pk: answer for pk, answer in found.items() if answer.status == Status.OK}

    def _all_recorded(self, queries: Sequence[Query]) -> dict[int, Answer]:
        found = find_answers(self._project, [PanelMember(self._name, None)], queries)
        return {pk: answer for pk, answers in found.items() for answer in answers.values()}

    def _take(self, query: Query, reply: Answer) -> None:
        # A recorded reply may still have its reasoning.
        text = reply_from_text(reply.text, cut_at=None).text
        # Beside a refusal every real answer would look wrong, so the panel goes without.
        if not text or declines(text):
            return
        query.revise(Origin.MODEL, None, reference=text, reference_origin=Origin.MODEL)
        if reply.settings == RECORDED:
            # So that `drafters_of` knows whose it is.
            self._project.answers.update_or_create(
                purpose=Purpose.DRAFT,
                prompt_hash=query.current.question_key,
                model=self._name,
                settings=RECORDED_DRAFT,
                defaults={"query": query, "status": Status.OK, "text": text},
            )


def _lacking(project: Project) -> QueryQuerySet:
    """Criteria that came from a file or a person need no draft beside them."""
    return project.queries.contenders().filter(
        touched=False,
        revision__reference_origin="",
        revision__criteria_origin__in=["", Origin.MODEL],
        revision__kind__in=JUDGED,
    )
