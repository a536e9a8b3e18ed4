"""Asking a model whether each query belongs in a benchmark."""

from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from benchwright.items.messages import Messages
from benchwright.jobs.registry import JobKind, Queue
from benchwright.judging import suitability
from curation.asking.asker import PHASES
from curation.asking.asks import Ask
from curation.asking.one_model import OneModelJob
from curation.models import Drop, Prompt, Purpose, Query, Reason, Screening
from curation.models.queries import PASSED_OVER, QueryQuerySet
from curation.prompts.library import language_of, render_question
from curation.queries.drops import apply_drops, undo_drops


class Screen(OneModelJob):
    purpose = Purpose.SCREEN
    outcomes = ("kept", "dropped")

    def candidates(self) -> QueryQuerySet:
        """With those that `difficulty` may take back, and those that it dropped itself."""
        states = Q(dropped__in=["", *PASSED_OVER, Reason.UNSUITABLE])
        return self.project.queries.all().filter(states, touched=False)

    def ask(self, query: Query, prompt: Prompt) -> Ask:
        text = render_question(prompt, query, suitability.defuse(query.current.posed))
        reminder = suitability.REMINDERS[language_of(query)]
        messages = Messages.from_user(text)
        return Ask(self.purpose, query, messages, read=suitability.parse_opinion, reminder=reminder)

    def apply(self, query: Query, reply: str) -> str:
        opinion = suitability.parse_opinion(reply)
        said = {"revision": query.current, "model": self.model.name, **vars(opinion)}
        Screening.objects.update_or_create(query=query, defaults=said)
        unfit = bool(set(opinion.faults) - set(self.options["ignore"]))
        unfit = unfit and not query.drops.filter(reason=Reason.UNSUITABLE, overruled=True).exists()
        if unfit != (query.dropped == Reason.UNSUITABLE):
            if query.dropped:
                undo_drops([query.pk])
            if unfit:
                apply_drops([Drop(query=query, reason=Reason.UNSUITABLE, note=opinion.reason)])
        return "dropped" if unfit else "kept"


KIND = JobKind(
    "screen",
    _("Screen"),
    lambda lease: Screen(lease.project, lease.options).work(lease),
    summary=_("Kept %(kept)d, dropped as unsuitable %(dropped)d, no usable reply %(failed)d."),
    phases={**PHASES, "applying": _("Reading the replies")},
    queue=Queue.MODELS,
)
