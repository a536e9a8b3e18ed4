"""A job's calls to models, local or remote."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.utils.translation import gettext_lazy as _

from benchwright.chunks import chunked
from benchwright.errors import Refused
from benchwright.jobs.lease import Lease, LeaseLost
from benchwright.jobs.spreading import holding, wait_for_helpers
from benchwright.llm import local
from benchwright.models import LanguageModel
from curation.inference.calls import Call, as_pieces
from curation.inference.dispatcher import RequestDispatcher
from curation.inference.generating import Generation, of_like_length
from curation.inference.requests import ModelRequest, calls_due
from curation.inference.spending import bill, spent_on
from curation.models import Answer

# Makes a model's requests. It is called twice: to count them, and to send them.
Plan = Callable[[], Iterable[ModelRequest]]

PHASES = {
    "loading": _("Loading %(subject)s"),
    "asking": _("Asking %(subject)s"),
    "stopping": _("Stopping, and waiting for the calls that were sent"),
}
_CALLS_IN_A_CHUNK = 50


class RequestRunner:
    def __init__(self, lease: Lease) -> None:
        self._lease = lease

    def run(
        self, plans: Mapping[LanguageModel, Plan], *, later: Iterable[LanguageModel] = ()
    ) -> None:
        """Make the calls that are due. If there are some, the `later` models are checked too."""
        counts = {
            model: sum(1 for _call in self._due(model, plan)) for model, plan in plans.items()
        }
        due = {model: self._due(model, plan) for model, plan in plans.items() if counts[model]}
        if due:
            check_models(self._lease, [*due, *later])
        remote = {model: calls for model, calls in due.items() if not model.local}
        if remote:
            names = ", ".join(model.name for model in remote)[:200]
            self._lease.begin("asking", subject=names, total=sum(counts[model] for model in remote))
            self._run_remotely(remote)
        for model, calls in due.items():
            if model.local:
                self._run_locally(model, calls, counts[model])

    def _due(self, model: LanguageModel, plan: Plan) -> Iterator[Call]:
        job = self._lease.job
        return calls_due(job.project, model, plan(), retry=job.options["retry"], job=job)

    def _run_remotely(self, due: Mapping[LanguageModel, Iterator[Call]]) -> None:
        lanes = {
            model.name: as_pieces(model, chunked(calls, _CALLS_IN_A_CHUNK))
            for model, calls in due.items()
        }
        try:
            with holding(self._lease, RequestDispatcher.kind, lanes, counts=True) as feed:
                dispatcher = RequestDispatcher(feed)
                dispatcher.run()
        except (Refused, LeaseLost, KeyboardInterrupt):
            # The helpers' last replies belong on the bill, and the next job must find them.
            wait_for_helpers(self._lease.job)
            raise
        for warning in dispatcher.outages.values():
            self._lease.warn(warning)

    def _run_locally(self, model: LanguageModel, calls: Iterator[Call], count: int) -> None:
        self._lease.begin("asking", subject=model.name, total=count)
        lanes = {"": as_pieces(model, of_like_length(calls))}
        with holding(self._lease, Generation.kind, lanes, counts=True) as feed:
            Generation(feed).run()


def check_models(lease: Lease, models: Iterable[LanguageModel]) -> None:
    """Fail now if a model is unavailable, and not after the others have worked for an hour."""
    for model in models:
        if model.local:
            lease.begin("loading", subject=model.name)
            local.check(model.local)
        else:
            model.endpoint.key()


@contextmanager
def billed(lease: Lease, **counts: int) -> Iterator[dict[str, Any]]:
    """A stage's result. However the stage ends, it has the counts and what was spent."""
    result: dict[str, Any] = dict(counts)

    def add_bill() -> None:
        result.update(bill(spent_on(Answer.objects.filter(job=lease.job))))

    try:
        yield result
    except Refused as refusal:
        add_bill()
        refusal.result.update(result)
        raise
    add_bill()
