"""Erasing a query, and purging originals.

An erased query's own rows lose all their text. Other rows lose only its words.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.chunks import chunked, chunked_values
from benchwright.database import backend
from benchwright.database.bulk import among
from benchwright.database.locks import lock_project
from benchwright.errors import Conflict
from benchwright.jobs.actions import require_idle
from benchwright.models import Project, Role
from curation.erasure.erasers import ERASERS
from curation.erasure.identity import CopyTest, copies_of, questions_of, with_texts
from curation.erasure.own_words import OwnWords
from curation.erasure.quotes import Quote, find_quotes
from curation.erasure.rejected import blank_rejected_rows, rejected_rows_of
from curation.erasure.turns import LaterTurns
from curation.log_templates.stored import delete_unused_templates
from curation.models import Drop, Finding, Original, Overlap, Query, Reason, Rejection, Revision
from curation.models.histories import delete_unused_histories, prefetch_histories
from curation.queries.drops import apply_drops, undo_drops, unmerge_from
from curation.sources.uploads import delete_uploads


@dataclass(frozen=True)
class Traces:
    """What only a search of the project's texts can find."""

    later_turns: LaterTurns
    # The revisions and originals of the later turns.
    histories: list[Revision | Original]
    quotes: list[Quote]
    # Other queries' revisions that quote it, as they are before the erasure.
    revisions: list[Revision]
    rejected_rows: list[int]
    overlaps: list[int]
    # Other queries that have some of its personal data in their own text, where it stays.
    sharing: list[int]

    @property
    def in_metadata(self) -> list[Quote]:
        return [quote for quote in self.quotes if quote.place.model is Query]

    @property
    def later_ids(self) -> list[int]:
        return [query.pk for query in self.later_turns.queries]


class ErasurePlan:
    """What erasing a query would remove. Only `traces` needs a scan; the rest uses indexes."""

    def __init__(self, query: Query) -> None:
        self.project = query.project
        self.ids = copies_of(query)

    @cached_property
    def owned(self) -> dict[str, int]:
        return {
            name: rows.count()
            for eraser in ERASERS.values()
            for name, rows in eraser.owned(self.project, self.ids).items()
        }

    @cached_property
    def versions(self) -> list[str]:
        """The releases that hold the query itself."""
        return self._versions([])

    @cached_property
    def all_versions(self) -> list[str]:
        """With those that hold another query that quotes it."""
        quotes = self.traces.in_metadata
        found = (each.versions_with_metadata(quotes) for each in ERASERS.values())
        return sorted(set(self._versions(self.traces.revisions)).union(*found))

    @cached_property
    def traces(self) -> Traces:
        questions = {text for query in with_texts(self.ids) for text in questions_of(query).all}
        is_copy = CopyTest(questions)
        rejected = rejected_rows_of(self.project, self.ids, questions)
        # An outside file's copy of the question may be kept as another query's match.
        matches = chunked_values(Overlap.objects.filter(finding__project=self.project), "text")
        overlaps = [id for id, text in matches if is_copy(text)]
        whole = {Rejection: set(rejected), Overlap: set(overlaps)}

        later_turns = LaterTurns(self.project, self.ids)
        histories = list(later_turns.rows())
        words = OwnWords(self.project, self.ids, [query.pk for query in later_turns.queries])
        places = [place for eraser in ERASERS.values() for place in eraser.places]
        quotes: dict[tuple[Any, int], Quote] = {}
        for quote in find_quotes(self.project, self.ids, words, places):
            if quote.id not in whole.get(quote.place.model, ()):
                # Of two places in one row, the first has all the fields.
                quotes.setdefault((quote.place.model, quote.id), quote)
        revised = [id for model, id in quotes if model is Revision]
        revised += [row.pk for row in histories if isinstance(row, Revision)]
        revisions = list(Revision.objects.filter(pk__in=among(revised)).select_related("query"))
        # Now, as their histories will be gone when the erasers follow up.
        prefetch_histories(revisions)
        return Traces(
            later_turns=later_turns,
            histories=histories,
            quotes=list(quotes.values()),
            revisions=revisions,
            rejected_rows=rejected,
            overlaps=overlaps,
            sharing=words.sharing,
        )

    def report(self, with_words: bool) -> dict[str, Any]:
        """As the API and the command give it. Once it is erased, nothing may repeat its words."""
        quotes = [
            {
                "place": quote.place.name,
                "id": quote.id,
                "query": quote.query,
                "words": quote.passages if with_words else [],
            }
            for quote in self.traces.quotes
        ]
        return {
            "queries": self.ids,
            "withdrawn": self.all_versions,
            "deleted": {**self.owned, "rejected_rows": len(self.traces.rejected_rows)},
            "later_turns": self.traces.later_ids,
            "quotes": quotes,
            "sharing": self.traces.sharing,
        }

    def _versions(self, revisions: list[Revision]) -> list[str]:
        erasers = ERASERS.values()
        return sorted({each for eraser in erasers for each in eraser.versions(self.ids, revisions)})


def plan_erasure(actor: Actor, query: Query) -> ErasurePlan:
    require(actor, query.project, Role.CURATOR)
    return ErasurePlan(query)


def erase_query(actor: Actor, query: Query) -> dict[str, Any]:
    """Blank the query and its copies, and block their import. There is no undo."""
    project = query.project
    plan = plan_erasure(actor, query)
    last_job = project.jobs.order_by("pk").values_list("pk", "finished_at").last()
    # The search is made before the transaction, which would keep every other writer waiting.
    report = plan.report(with_words=False)
    traces = plan.traces
    with transaction.atomic():
        lock_project(query.project)
        # A running stage holds the text in memory, and would write it back.
        require_idle(project)
        if project.jobs.order_by("pk").values_list("pk", "finished_at").last() != last_job:
            raise Conflict(_("A job ran while its words were looked for; try again."))
        blank_rejected_rows(traces.rejected_rows)
        for row in traces.histories:
            traces.later_turns.blank(type(row), row.pk)
        for quote in traces.quotes:
            quote.remove()
        Finding.objects.filter(overlap__in=among(traces.overlaps)).delete()
        for eraser in ERASERS.values():
            eraser.follow(actor, traces.revisions)
            eraser.follow_metadata(actor, traces.in_metadata)
            eraser.erase(actor, project, plan.ids)
        for chunk in chunked(plan.ids):
            _drop(actor, chunk)
        delete_unused_histories(project)
        delete_unused_templates(project)
        copies = len(plan.ids) - 1
        audit(
            actor, project, "query.erase", query=query.pk, copies=copies, quotes=len(traces.quotes)
        )
    delete_uploads(project)
    scrub_journal()
    return report


@transaction.atomic
def purge_originals(actor: Actor, project: Project) -> int:
    """Delete the originals, and any uploads that are still held. There is no undo."""
    lock_project(project)
    require(actor, project, Role.CURATOR)
    require_idle(project)
    count, _rows = Original.objects.filter(query__project=project).delete()
    delete_unused_histories(project)
    audit(actor, project, "originals.purge", originals=count)
    transaction.on_commit(lambda: delete_uploads(project))
    transaction.on_commit(scrub_journal)
    return count


def scrub_journal() -> None:
    """Clear deleted text from the database's write-ahead log."""
    if not backend.forget_deleted():
        message = _(
            "It is deleted, but a long read kept the database's log from being cleared; "
            "repeat this to clear it."
        )
        raise Conflict(message)


def _drop(actor: Actor, ids: list[int]) -> None:
    fresh = Query.objects.filter(pk__in=ids).exclude(dropped=Reason.ERASED)
    ids = list(fresh.values_list("pk", flat=True))
    undo_drops(ids)
    # Other people's paraphrases are their own questions again.
    unmerge_from(ids)
    apply_drops(
        [Drop(query_id=pk, reason=Reason.ERASED, by_machine=False, user=actor.user) for pk in ids]
    )
