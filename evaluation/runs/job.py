"""The job of `evaluate`: the models answer, the judge scores, and each model's run is stored."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from django.utils.translation import gettext_lazy as _

from benchwright.database.locks import lock_curating
from benchwright.errors import Refused
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind, Queue
from benchwright.notices import Notice
from curation.inference import runner
from curation.inference.judges.cases import save_new_ratings
from curation.inference.judges.checker import require_runtimes
from curation.inference.prompts import pin_prompts
from curation.inference.requests import summarise_obstacles
from curation.models import Prompt
from evaluation.models import Board
from evaluation.runs.actions import require_not_withdrawn
from evaluation.runs.evaluated import EvaluatedModel, callable_models, find_models
from evaluation.runs.failures import Failure, cap_advice, failure_notice
from evaluation.runs.freshness import (
    GENERATIONS,
    UNFINISHED,
    choose_generations,
    reuse_facts,
    reuse_notices,
)
from evaluation.runs.grading import UNSAMPLED, Grading
from evaluation.runs.scorecard import NEARLY_ALL, Scorecard
from exports.releases.lineage import find_release

PHASES = {**runner.PHASES, "scoring": _("Scoring")}
SUMMARY = _("Answers scored %(scored)d, unscored %(unscored)d.")


class NothingScored(Refused):
    """The run has no result to store."""


def work(lease: Lease) -> dict[str, Any]:
    release = find_release(lease.project, lease.options["version"])
    return grade(lease, find_models(release, lease.options, _generations(lease)))


def _generations(lease: Lease) -> dict[str, int]:
    """Those that the job began with, so that it asks for nothing twice if it is resumed."""
    checkpoint = lease.job.checkpoint
    if lease.options.get("fresh") and GENERATIONS not in checkpoint:
        with lease.commit():
            models = callable_models(lease.project, lease.options["models"])
            checkpoint[GENERATIONS] = choose_generations(lease.project, models, lease.job)
    return dict(checkpoint.get(GENERATIONS, {}))


def grade(
    lease: Lease,
    evaluated_models: Sequence[EvaluatedModel],
    options: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """`options` take the place of the job's, where one job grades several versions."""
    options = options or lease.options
    release = find_release(lease.project, options["version"])
    require_not_withdrawn(release)
    with runner.billed(lease, scored=0, unscored=0, failed=0, reused=0) as result:
        grading = Grading(release, evaluated_models, _prompts(lease), options)
        require_runtimes(grading.revisions)
        for warning in grading.warnings():
            lease.warn(warning)
        calls = runner.RequestRunner(lease)
        calls.run(grading.answer_plans(), later=grading.judge_plans())
        calls.run(grading.judge_plans())
        cards = _score(lease, grading)
        for name in ("scored", "unscored", "failed"):
            result[name] = sum(card.counts[name] for card in cards)
        result.update(reuse_facts([time for card in cards for time in card.reused_times]))
        causes = summarise_obstacles(why for card in cards for why in card.obstacles)
        if not _has_result(cards):
            raise NothingScored(Notice("No answer could be scored: %(causes)s.", causes=causes))
        _report_reuse(lease, grading, cards)
        if causes:
            lease.warn(Notice("Unscored, and so in no mean: %(causes)s.", causes=causes))
        for card in cards:
            _warn_of_failures(lease, card)
        external_count = sum(card.external_count for card in cards)
        if grading.judge and external_count:
            lease.warn(
                Notice(
                    "Recorded ratings, whose prompt is not known, were used: %(count)s.",
                    count=external_count,
                )
            )
        result.update(_store(lease, grading, cards))
    return result


def _has_result(cards: Sequence[Scorecard]) -> bool:
    """Failures alone are a result if little else is unscored, and not when the judge is down."""
    if any(card.has_judged_answer for card in cards):
        return True
    failed = sum(len(card.failures) for card in cards)
    unscored = sum(why != UNSAMPLED for card in cards for why in card.obstacles)
    return failed > 0 and failed >= NEARLY_ALL * (failed + unscored)


def _report_reuse(lease: Lease, grading: Grading, cards: Sequence[Scorecard]) -> None:
    times = {card.evaluated.name: card.reused_times for card in cards}
    for notice in reuse_notices(times, fresh=grading.is_fresh):
        lease.warn(notice)
    if grading.is_fresh:
        with lease.commit():
            unfinished = [card.evaluated.name for card in cards if card.has_unasked_items]
            lease.job.checkpoint[UNFINISHED] = unfinished


def _warn_of_failures(lease: Lease, card: Scorecard) -> None:
    failures = Counter(card.failures)
    model = card.evaluated.model
    if failures:
        lease.warn(failure_notice(card.evaluated.name, failures))
    if model and failures[Failure.CUT_OFF]:
        lease.warn(cap_advice(model.name, failures[Failure.CUT_OFF], model.max_tokens))


def _prompts(lease: Lease) -> dict[str, Prompt]:
    """Those that the job began with, also if it is resumed after they were changed."""
    checkpoint = lease.job.checkpoint
    if "prompts" not in checkpoint:
        with lease.commit():
            pin_prompts(lease.project)
            newest = dict(lease.project.prompts.values_list("name", "pk"))
            checkpoint["prompts"] = list(newest.values())
    return {each.name: each for each in Prompt.objects.filter(pk__in=checkpoint["prompts"])}


def _score(lease: Lease, grading: Grading) -> list[Scorecard]:
    lease.begin("scoring", total=len(grading.ids) * len(grading.evaluated_models))
    cards = {
        evaluated.name: Scorecard(grading, evaluated, lease.job)
        for evaluated in grading.evaluated_models
    }
    for batch in grading.rated(lease):
        with lease.commit(advance=len({graded.row.pk for graded in batch}), lock=lock_curating):
            save_new_ratings([graded.rating for graded in batch])
        for graded in batch:
            cards[graded.evaluated.name].add(graded)
    for card in cards.values():
        card.finish()
    return list(cards.values())


def _store(lease: Lease, grading: Grading, cards: list[Scorecard]) -> dict[str, Any]:
    """Store a run for each model. A rater who is known only from recorded ratings needs none."""
    board = None
    models = []
    for card in cards:
        run = None
        if grading.judge:
            with lease.commit():
                defaults = {"prompt": grading.prompt_versions}
                board, _created = Board.objects.get_or_create(**grading.board, defaults=defaults)
                run = card.store(board)
            if run.hidden:
                lease.warn(
                    Notice(
                        "Run %(id)s of %(model)s is not on the table: it was hidden, or another is "
                        "fuller or newer. `runs PROJECT --restore %(id)s` puts it there.",
                        id=run.pk,
                        model=run.model,
                    )
                )
        counts = card.counts | reuse_facts(card.reused_times)
        models.append({"model": card.evaluated.name, "run": run and run.pk, **counts})
    return {"board": board and board.pk, "models": models}


KIND = JobKind(
    "evaluate",
    _("Evaluate"),
    work,
    summary=SUMMARY,
    phases=PHASES,
    queue=Queue.MODELS,
)
