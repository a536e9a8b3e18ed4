"""One model's results, gathered while they are scored, and stored as a run."""

from collections import Counter, defaultdict
from datetime import datetime
from statistics import fmean
from typing import Any

from benchwright.database.bulk import insert
from benchwright.llm.replies import Status
from benchwright.models import Job
from benchwright.text import digest
from curation.inference.requests import obstacle
from curation.models.answers import RECORDED
from evaluation.models import Board, Result, Run
from evaluation.runs.evaluated import EvaluatedModel, Slot
from evaluation.runs.freshness import is_reused
from evaluation.runs.grading import UNSAMPLED, AnswerInGrading, Grading
from evaluation.runs.prior_results import ItemScore

# A run with a smaller share of the scores of the one before does not replace it.
NEARLY_ALL = 0.8


class Scorecard:
    """It keeps no text, as all of it would not fit in memory."""

    def __init__(self, grading: Grading, entrant: EvaluatedModel, job: Job) -> None:
        self._grading = grading
        self._job = job
        self.entrant = entrant
        self.cells: dict[Slot, ItemScore] = {}
        self.given = 0
        self.reused_times: list[datetime] = []
        self.has_unasked_items = False
        self._cut_off = 0
        self._sources = Counter[str]()
        self._answer_times: list[datetime] = []
        self._dimensions: defaultdict[str, list[float]] = defaultdict(list)
        # Both of open items. The first has the dimensions of each failure.
        self._open_failures: dict[Slot, list[str]] = {}
        self._unjudged_items: set[int] = set()

    def add(self, entry: AnswerInGrading) -> None:
        slot = (entry.row.pk, entry.sample)
        cell = entry.cell
        answer = entry.answer
        self.cells[slot] = cell
        self.given += bool(entry.given)
        if self.entrant.submission:
            self._sources["submitted"] += bool(answer)
        elif answer and answer.settings != RECORDED:
            self._sources["called"] += 1
            if cell.score is not None:
                self._answer_times.append(answer.created_at)
        elif entry.given or answer:
            self._sources["recorded"] += 1
        if answer and cell.score is not None and not cell.failure:
            self._cut_off += answer.status == Status.CUT_OFF
        if self.entrant.model and cell.obstacle != UNSAMPLED:
            if answer and is_reused(answer, self._job):
                self.reused_times.append(answer.created_at)
            self.has_unasked_items |= cell.obstacle == obstacle(self.entrant.name, None)
        if entry.rating:
            for name, score in entry.rating.dimensions.items():
                self._dimensions[name].append(score)
        if entry.row.item.needs_judge and cell.failure:
            self._open_failures[slot] = self._grading.dimensions_of(entry.row)
        if entry.row.item.needs_judge and answer and cell.obstacle == UNSAMPLED:
            self._unjudged_items.add(entry.row.pk)

    def finish(self) -> None:
        """Keep the failures as far as the judge has come through the items.

        A failure needs no judge, so a sample would otherwise hold those of the whole release.
        """
        order = self._grading.sampling_order
        first_unjudged = next(
            (place for place, item in enumerate(order) if item in self._unjudged_items), len(order)
        )
        reached = set(order[:first_unjudged])
        for slot, dimensions in self._open_failures.items():
            cell = self.cells[slot]
            if slot[0] not in reached:
                self.cells[slot] = ItemScore(None, cell.answer, obstacle=UNSAMPLED)
                continue
            for name in dimensions:
                if name in self._dimensions:
                    self._dimensions[name].append(cell.score or 0)

    @property
    def obstacles(self) -> list[str]:
        return [cell.obstacle for cell in self.cells.values() if cell.score is None]

    @property
    def failures(self) -> list[str]:
        return [cell.failure for cell in self.cells.values() if cell.failure]

    @property
    def has_judged_answer(self) -> bool:
        return any(cell.answered_score is not None for cell in self.cells.values())

    @property
    def counts(self) -> dict[str, int]:
        """The first two are of items: one that has several samples is scored if any of them is."""
        items = {item for item, _sample in self.cells}
        scored = {item for (item, _sample), cell in self.cells.items() if cell.score is not None}
        return {
            "scored": len(scored),
            "unscored": len(items - scored),
            "failed": len(self.failures),
            "cut_off": self._cut_off,
        }

    def store(self, board: Board) -> Run:
        """A run that would say what the last one says is not stored twice."""
        settings = self._settings()
        fingerprint = digest(settings, sorted(self.cells.items()))
        last = board.runs.filter(model=self.entrant.name).first()
        if last and last.fingerprint == fingerprint:
            return last
        run = board.runs.create(
            model=self.entrant.name,
            settings=settings,
            fingerprint=fingerprint,
            job=self._job,
            hidden=self._starts_hidden(board),
            dimensions={name: fmean(scores) for name, scores in self._dimensions.items()},
            oldest_answer_at=min(self._answer_times, default=None),
            newest_answer_at=max(self._answer_times, default=None),
            **self.counts,
        )
        fields = ["item", "sample", "answer", "rating", "score", "obstacle", "outcome", "failure"]
        rows = []
        for slot, cell in self.cells.items():
            rating = next(iter(cell.ratings), None)
            rows.append(
                (*slot, cell.answer, rating, cell.score, cell.obstacle, cell.outcome, cell.failure)
            )
        insert(Result, fields, rows, run=run)
        return run

    def _settings(self) -> dict[str, Any]:
        settings: dict[str, Any] = {"answers": dict(+self._sources), "recorded_ratings": self.given}
        if self._sources["called"]:
            settings |= self.entrant.call_settings
        return settings

    def _starts_hidden(self, board: Board) -> bool:
        """Neither a trial, an outage nor an older submission takes the place of a full run."""
        runs = board.runs.filter(model=self.entrant.name)
        submission = self.entrant.submission
        if submission and runs.filter(submissions__gt=submission.pk).exists():
            return True
        shown = runs.filter(hidden=False).first()
        return shown is not None and self.counts["scored"] < NEARLY_ALL * shown.scored
