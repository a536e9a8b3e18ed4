"""A job's calls to models, local or remote."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.utils.translation import gettext_lazy as _

from benchwright.chunks import chunked
from benchwright.errors import Refused
from benchwright.jobs.lease import Lease
from benchwright.llm import local
from benchwright.models import LanguageModel
from curation.inference.dispatcher import RequestDispatcher, store_replies
from curation.inference.requests import Call, ModelRequest, calls_due
from curation.inference.spending import Budget, bill, spent_on
from curation.models import Answer

# Makes a model's requests. It is called twice: to count them, and to send them.
Plan = Callable[[], Iterable[ModelRequest]]

PHASES = {
    "loading": _("Loading %(subject)s"),
    "asking": _("Asking %(subject)s"),
    "stopping": _("Stopping, and waiting for the calls that were sent"),
}
# A local model's prompts are sorted by length within a window of this many.
_WINDOW = 2000


class RequestRunner:
    def __init__(self, lease: Lease) -> None:
        self._lease = lease
        self._budget = Budget(lease.job, lease.options["budget"])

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
            RequestDispatcher(self._lease, self._budget).dispatch(remote)
        for model, calls in due.items():
            if model.local:
                self._run_locally(model, calls, counts[model])

    def _due(self, model: LanguageModel, plan: Plan) -> Iterator[Call]:
        job = self._lease.job
        return calls_due(job.project, model, plan(), retry=job.options["retry"], job=job)

    def _run_locally(self, model: LanguageModel, calls: Iterator[Call], count: int) -> None:
        lease = self._lease
        lease.begin("loading", subject=model.name)
        loaded = local.LocalModel(model.local, model.max_tokens)
        lease.begin("asking", subject=model.name, total=count)
        for window in chunked(calls, _WINDOW):
            while window:
                window = self._run_window(loaded, window)

    def _run_window(self, loaded: local.LocalModel, calls: list[Call]) -> list[Call]:
        """Make the calls, and return the follow-ups that their replies need."""
        follow_ups = []
        for batch in loaded.answer([call.chat_request for call in calls]):
            replies = []
            finished = 0
            for index, reply in batch.items():
                call = calls[index]
                checked = call.checked(reply)
                replies.append((call, checked))
                if follow_up := call.follow_up(checked):
                    follow_ups.append(follow_up)
                else:
                    finished += 1
            store_replies(self._lease.job, replies)
            with self._lease.commit(advance=finished):
                pass
        return follow_ups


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
