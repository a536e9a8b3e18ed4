"""A job that asks one model one thing about each query, as `screen` and `draft` do."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from benchwright.errors import Refused
from benchwright.jobs.lease import Lease
from benchwright.model_settings.actions import find_model
from benchwright.models import Project
from benchwright.notices import Notice
from curation.inference.prompts import language_of, pin_prompts, prompts_of
from curation.inference.requests import (
    ModelRequest,
    attempts_of,
    calls_due,
    obstacle,
    summarise_obstacles,
)
from curation.inference.runner import RequestRunner, billed
from curation.inference.spending import Estimate, bill, estimate
from curation.models import Prompt, Purpose, Query
from curation.models.queries import QueryQuerySet
from curation.queries.ordering import in_chunks


class OneModelJob(ABC):
    purpose: ClassVar[Purpose]
    # The keys of the result that `apply` counts under.
    outcomes: ClassVar[tuple[str, ...]]

    def __init__(self, project: Project, options: Mapping[str, Any]) -> None:
        self.project = project
        self.options = options
        self.model = find_model(options["model"])
        self._prompts = prompts_of(project)

    @abstractmethod
    def candidates(self) -> QueryQuerySet: ...

    @abstractmethod
    def request_for(self, query: Query, prompt: Prompt) -> ModelRequest: ...

    @abstractmethod
    def apply(self, query: Query, reply: str) -> str:
        """Act on a complete reply, inside a transaction, and name the outcome."""

    def sample(self) -> list[int]:
        return self.candidates().sample(self.options["sample"])

    def estimate(self) -> Estimate:
        sample = self.sample()
        due = calls_due(
            self.project, self.model, self._requests(sample), retry=self.options["retry"]
        )
        sizes = (call.estimated_tokens for call in due)
        spend = estimate(self.project, self.model, self.purpose, sizes)
        return {"queries": len(sample), **bill([spend]), "warnings": []}

    def work(self, lease: Lease) -> dict[str, Any]:
        with lease.commit():
            pin_prompts(self.project)
        sample = self.sample()
        with billed(lease, **dict.fromkeys([*self.outcomes, "failed"], 0)) as result:
            try:
                RequestRunner(lease).run({self.model: lambda: self._requests(sample)})
            except Refused:
                # Apply the replies that arrived before the budget or an error stopped the job.
                self._apply_all(lease, sample, result)
                raise
            causes = summarise_obstacles(self._apply_all(lease, sample, result))
            if sample and result["failed"] == len(sample):
                raise Refused(Notice("No reply could be used: %(causes)s.", causes=causes))
            if causes:
                lease.warn(Notice("Left as they were: %(causes)s.", causes=causes))
        return result

    def request(self, query: Query) -> ModelRequest:
        return self.request_for(query, self._prompts[f"{self.purpose.value}.{language_of(query)}"])

    def _requests(self, sample: list[int]) -> Iterator[ModelRequest]:
        return (self.request(query) for chunk in in_chunks(sample) for query in chunk)

    def _apply_all(self, lease: Lease, sample: list[int], result: dict[str, Any]) -> list[str]:
        lease.begin("applying", total=len(sample))
        obstacles = []
        for chunk in in_chunks(sample):
            attempts = attempts_of(self.project, self.model, list(map(self.request, chunk)))
            with lease.commit(advance=len(chunk)):
                # Read again: people have gone on working.
                ids = [query.pk for query in chunk]
                current = self.candidates().select_related("revision").in_bulk(ids)
                for query, attempt in zip(chunk, attempts, strict=True):
                    if not attempt.usable:
                        obstacles.append(obstacle(self.model.name, attempt.latest))
                    elif query.pk in current and current[query.pk].revision_id == query.revision_id:
                        result[self.apply(current[query.pk], attempt.usable.text)] += 1
        result["failed"] = len(obstacles)
        return obstacles
