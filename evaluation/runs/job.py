"""Have the entrants answer and the judge score, and store a run for each."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from django.utils.translation import gettext_lazy as _

from benchwright.bulk import insert
from benchwright.errors import Refused
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind, Queue
from benchwright.judging.kinds.base import Outcome
from benchwright.judging.kinds.code import LACKS
from benchwright.llm.replies import Status
from benchwright.text import digest
from curation.asking import asker
from curation.asking.options import commonest
from curation.judges.cases import save_new
from curation.judges.checker import require_means
from curation.models import Prompt
from curation.models.answers import RECORDED
from curation.prompts.library import pin_prompts
from evaluation.models import Board, Result, Run
from evaluation.runs.actions import require_standing
from evaluation.runs.entrants import Entrant, Slot, find_entrants
from evaluation.runs.grading import Entry, Grading
from evaluation.runs.wordings import Cell
from exports.releases.lineage import find_release

PHASES = {**asker.PHASES, "scoring": _("Scoring")}
SUMMARY = _("Answers scored %(scored)d, unscored %(unscored)d.")
_NEARLY = 0.8


class _Scorecard:
    """What is kept of an entrant's entries: no text, as all of it would not fit in memory."""

    def __init__(self, entrant: Entrant) -> None:
        self.entrant = entrant
        self.cells: dict[Slot, Cell] = {}
        self.cut_off = self.given = self._blank = 0
        self._sources = Counter[str]()
        self._dimensions: defaultdict[str, list[float]] = defaultdict(list)

    def add(self, entry: Entry) -> None:
        cell = self.cells[entry.row.pk, entry.sample] = entry.cell
        answer = entry.answer
        self.given += bool(entry.given)
        if self.entrant.submission:
            self._sources["submitted"] += bool(answer)
            self._blank += bool(answer and answer.status != Status.OK)
            self._blank += cell.outcome == Outcome.UNREADABLE or cell.obstacle.startswith(LACKS)
        elif entry.given or answer:
            self._sources["called" if answer and answer.settings != RECORDED else "recorded"] += 1
        if answer and cell.score is not None:
            self.cut_off += answer.status == Status.CUT_OFF
        for name, score in (entry.rating.dimensions if entry.rating else {}).items():
            self._dimensions[name].append(score)

    @property
    def obstacles(self) -> list[str]:
        return [cell.obstacle for cell in self.cells.values() if cell.score is None]

    @property
    def counts(self) -> dict[str, int]:
        """Of items: one that has several samples is scored if any of them is."""
        items = len({item for item, _sample in self.cells})
        scored = len({slot[0] for slot, cell in self.cells.items() if cell.score is not None})
        return {"scored": scored, "unscored": items - scored, "cut_off": self.cut_off}

    def store(self, board: Board, lease: Lease) -> Run:
        """A run that would say what the last one says is not stored twice."""
        settings: dict[str, Any] = {"answers": dict(+self._sources), "recorded_ratings": self.given}
        settings |= self.entrant.call_settings if self._sources["called"] else {}
        settings |= {"blank": self._blank} if self._blank else {}
        fingerprint = digest(settings, sorted(self.cells.items()))
        runs = board.runs.filter(model=self.entrant.name)
        if (last := runs.first()) and last.fingerprint == fingerprint:
            return last
        # Neither a trial nor an outage takes the place of a full run.
        shown, sent = runs.filter(hidden=False).first(), self.entrant.submission
        hidden = bool(shown and self.counts["scored"] < _NEARLY * shown.scored)
        if sent and runs.filter(submissions__gt=sent.pk).exists():
            hidden = True
        run = board.runs.create(
            model=self.entrant.name,
            settings=settings,
            fingerprint=fingerprint,
            job=lease.job,
            hidden=hidden,
            dimensions={name: fmean(scores) for name, scores in self._dimensions.items()},
            **self.counts,
        )
        fields = ["item", "sample", "answer", "rating", "score", "obstacle", "outcome"]
        rows = [
            (*slot, c.answer, next(iter(c.ratings), None), c.score, c.obstacle, c.outcome)
            for slot, c in self.cells.items()
        ]
        insert(Result, fields, rows, run=run)
        return run


def work(lease: Lease) -> dict[str, Any]:
    release = find_release(lease.project, lease.options["version"])
    return grade(lease, find_entrants(release, lease.options))


def grade(lease: Lease, entrants: Sequence[Entrant]) -> dict[str, Any]:
    release = find_release(lease.project, lease.options["version"])
    require_standing(release)
    with asker.billed(lease, scored=0, unscored=0) as result:
        grading = Grading(release, entrants, _prompts(lease), lease.options)
        require_means(grading.revisions)
        for warning in grading.warnings():
            lease.warn(warning)
        calls = asker.Asker(lease)
        calls.ask(grading.answer_plans(), later=grading.judge_plans())
        calls.ask(grading.judge_plans())
        cards = _score(lease, grading)
        for name in ("scored", "unscored"):
            result[name] = sum(card.counts[name] for card in cards)
        causes = commonest(why for card in cards for why in card.obstacles)
        if not result["scored"]:
            raise Refused(f"No answer could be scored: {causes}.")
        if causes:
            lease.warn(f"Unscored, and so in no mean: {causes}.")
        if grading.judge and (given := sum(card.given for card in cards)):
            lease.warn(f"Recorded ratings, whose prompt is not known, were used: {given}.")
        result.update(_store(lease, grading, cards))
    return result


def _prompts(lease: Lease) -> dict[str, Prompt]:
    """Those that the job began with, also if it is resumed after they were changed."""
    checkpoint = lease.job.checkpoint
    if "prompts" not in checkpoint:
        with lease.commit():
            pin_prompts(lease.project)
            newest = dict(lease.project.prompts.values_list("name", "pk"))
            checkpoint["prompts"] = list(newest.values())
    return {each.name: each for each in Prompt.objects.filter(pk__in=checkpoint["prompts"])}


def _score(lease: Lease, grading: Grading) -> list[_Scorecard]:
    lease.begin("scoring", total=len(grading.ids) * len(grading.entrants))
    cards = {entrant.name: _Scorecard(entrant) for entrant in grading.entrants}
    for entries in grading.chunks():
        judgements = grading.rate(entries)
        with lease.commit(advance=len({entry.row.pk for entry in entries})):
            save_new(judgements)
        for entry in entries:
            cards[entry.entrant.name].add(entry)
    return list(cards.values())


def _store(lease: Lease, grading: Grading, cards: list[_Scorecard]) -> dict[str, Any]:
    """The table of a rater who is known only from records is read from those, and needs no run."""
    board, models = None, []
    for card in cards:
        run = None
        if grading.judge:
            with lease.commit():
                defaults = {"prompt": grading.prompt_versions}
                board = Board.objects.get_or_create(**grading.board, defaults=defaults)[0]
                run = card.store(board, lease)
            if run.hidden:
                lease.warn(
                    f"Run {run.pk} of {run.model} is not on the table: it was hidden, or another "
                    f"is fuller or newer. `runs PROJECT --restore {run.pk}` puts it there."
                )
        models.append({"model": card.entrant.name, "run": run and run.pk, **card.counts})
    return {"board": board and board.pk, "models": models}


KIND = JobKind(
    "evaluate",
    _("Evaluate"),
    work,
    summary=SUMMARY,
    phases=PHASES,
    queue=Queue.MODELS,
)
