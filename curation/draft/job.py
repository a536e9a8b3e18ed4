"""Having a model draft references. A draft is routed to be written, like no reference at all."""

from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from benchwright.items.messages import Messages
from benchwright.jobs.registry import JobKind, Queue
from benchwright.judging.kinds import JUDGED
from curation.asking.asker import PHASES
from curation.asking.asks import Ask
from curation.asking.one_model import OneModelJob
from curation.models import Origin, Prompt, Purpose, Query
from curation.models.queries import QueryQuerySet
from curation.prompts.library import render_question


class Draft(OneModelJob):
    purpose = Purpose.DRAFT
    outcomes = ("drafted", "unchanged")

    def candidates(self) -> QueryQuerySet:
        origins = ["", Origin.MODEL] if self.options["replace"] else [""]
        return self._unwritten().filter(revision__reference_origin__in=origins)

    def sample(self) -> list[int]:
        """Drawn with the drafted ones in, or running it again would pay for a new sample."""
        drawn = set(self._unwritten().sample(self.options["sample"]))
        return sorted(drawn.intersection(self.candidates().values_list("pk", flat=True)))

    def ask(self, query: Query, prompt: Prompt) -> Ask:
        text = render_question(prompt, query, query.current.question)
        return Ask(self.purpose, query, Messages.from_user(text))

    def apply(self, query: Query, reply: str) -> str:
        if reply == query.current.reference:
            return "unchanged"
        query.revise(Origin.MODEL, None, reference=reply, reference_origin=Origin.MODEL)
        return "drafted"

    def _unwritten(self) -> QueryQuerySet:
        unwritten = Q(revision__reference_origin__in=["", Origin.MODEL])
        return self.project.queries.kept().filter(
            unwritten, touched=False, revision__kind__in=JUDGED
        )


KIND = JobKind(
    "draft",
    _("Draft"),
    lambda lease: Draft(lease.project, lease.options).work(lease),
    summary=_("References drafted: %(drafted)d. No usable reply: %(failed)d."),
    phases={**PHASES, "applying": _("Reading the replies")},
    queue=Queue.MODELS,
)
