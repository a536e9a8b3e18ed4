"""One model's results, gathered while they are scored, and stored as a run."""

from collections import Counter, defaultdict
from datetime import datetime
from statistics import fmean
from typing import Any

from benchwright.database.bulk import insert
from benchwright.llm.replies import Status
from benchwright.models import Job
from benchwright.models.notices import notices_as_text
from benchwright.text import digest
from curation.inference.requests import obstacle
from curation.models.answers import RECORDED
from evaluation.models import Board, Result, Run
from evaluation.runs.evaluated import EvaluatedModel, ItemSample
from evaluation.runs.freshness import is_reused
from evaluation.runs.grading import UNSAMPLED, AnswerInGrading, Grading
from evaluation.runs.prior_results import ItemScore

# A run with a smaller share of the scores of the one before does not replace it.
NEARLY_ALL = 0.8


class Scorecard:
    """It keeps no text, as all of it would not fit in memory."""

    def __init__(self, grading: Grading, evaluated: EvaluatedModel, job: Job) -> None:
        self._grading = grading
        self._job = job
        self.evaluated = evaluated
        self.item_scores: dict[ItemSample, ItemScore] = {}
        self.external_count = 0
        self.reused_times: list[datetime] = []
        self.has_unasked_items = False
        self._cut_off = 0
        self._sources = Counter[str]()
        self._answer_times: list[datetime] = []
        self._dimensions: defaultdict[str, list[float]] = defaultdict(list)
        # Failures on open items, each with the dimensions that the judge would have scored.
        self._open_failures: dict[ItemSample, list[str]] = {}
        # Open items that have an answer, but are outside the sample.
        self._unjudged_items: set[int] = set()

    def add(self, graded: AnswerInGrading) -> None:
        key = ItemSample(graded.row.pk, graded.sample)
        item_score = graded.item_score
        answer = graded.answer
        self.item_scores[key] = item_score
        self.external_count += bool(graded.external)
        if self.evaluated.submission:
            self._sources["submitted"] += bool(answer)
        elif answer and answer.settings != RECORDED:
            self._sources["called"] += 1
            if item_score.score is not None:
                self._answer_times.append(answer.created_at)
        elif graded.external or answer:
            self._sources["recorded"] += 1
        if answer and item_score.score is not None and not item_score.failure:
            self._cut_off += answer.status == Status.CUT_OFF
        if self.evaluated.model and not self.evaluated.run and item_score.obstacle != UNSAMPLED:
            if answer and is_reused(answer, self._job):
                self.reused_times.append(answer.created_at)
            self.has_unasked_items |= item_score.obstacle == obstacle(self.evaluated.name, None)
        if graded.rating:
            for name, score in graded.rating.dimensions.items():
                self._dimensions[name].append(score)
        if graded.row.item.needs_judge and item_score.failure:
            self._open_failures[key] = self._grading.dimensions_of(graded.row)
        if graded.row.item.needs_judge and answer and item_score.obstacle == UNSAMPLED:
            self._unjudged_items.add(graded.row.pk)

    def finish(self) -> None:
        """Leave the failures unscored on open items that the judge's sample did not reach.

        A failure needs no judge, so a sample would otherwise hold those of the whole release.
        """
        order = self._grading.sampling_order
        first_unjudged = next(
            (index for index, item in enumerate(order) if item in self._unjudged_items), len(order)
        )
        reached = set(order[:first_unjudged])
        for key, dimensions in self._open_failures.items():
            item_score = self.item_scores[key]
            if key.item not in reached:
                self.item_scores[key] = ItemScore(None, item_score.answer, obstacle=UNSAMPLED)
                continue
            for name in dimensions:
                if name in self._dimensions:
                    self._dimensions[name].append(item_score.score or 0)

    @property
    def obstacles(self) -> list[str]:
        return [each.obstacle for each in self.item_scores.values() if each.score is None]

    @property
    def failures(self) -> list[str]:
        return [each.failure for each in self.item_scores.values() if each.failure]

    @property
    def has_judged_answer(self) -> bool:
        return any(each.answered_score is not None for each in self.item_scores.values())

    @property
    def counts(self) -> dict[str, int]:
        """`scored` and `unscored` count items. One with samples is scored if any of them is."""
        items = {key.item for key in self.item_scores}
        scored = {key.item for key, each in self.item_scores.items() if each.score is not None}
        return {
            "scored": len(scored),
            "unscored": len(items - scored),
            "failed": len(self.failures),
            "cut_off": self._cut_off,
        }

    def store(self, board: Board) -> Run:
        """Returns the model's last run instead, if that has the same settings and results."""
        settings = self._settings()
        fingerprint = digest(settings, sorted(self.item_scores.items()))
        last = board.runs.filter(model=self.evaluated.name).first()
        if last and last.fingerprint == fingerprint:
            return last
        run = board.runs.create(
            model=self.evaluated.name,
            settings=settings,
            fingerprint=fingerprint,
            job=self._job,
            hidden=self._starts_hidden(board),
            dimensions={name: fmean(scores) for name, scores in self._dimensions.items()},
            oldest_answer_at=min(self._answer_times, default=None),
            newest_answer_at=max(self._answer_times, default=None),
            **self.counts,
        )
        fields = ["item", "sample", "answer", "rating", "score", "outcome", "failure"]
        fields += ["obstacle", "notices"]
        rows = []
        for key, each in self.item_scores.items():
            rating = next(iter(each.ratings), None)
            why = (each.obstacle, notices_as_text(each.obstacle))
            rows.append((*key, each.answer, rating, each.score, each.outcome, each.failure, *why))
        insert(Result, fields, rows, run=run)
        return run

    def _settings(self) -> dict[str, Any]:
        settings: dict[str, Any] = {
            "answers": dict(+self._sources),
            "recorded_ratings": self.external_count,
        }
        if self.evaluated.run:
            return {**self.evaluated.run.settings, "recorded_ratings": self.external_count}
        if self._sources["called"]:
            settings |= self.evaluated.call_settings
        return settings

    def _starts_hidden(self, board: Board) -> bool:
        """So that no small sample, outage or older submission displaces a full run."""
        runs = board.runs.filter(model=self.evaluated.name)
        submission = self.evaluated.submission
        if submission and runs.filter(submissions__gt=submission.pk).exists():
            return True
        shown = runs.filter(hidden=False).first()
        return shown is not None and self.counts["scored"] < NEARLY_ALL * shown.scored
