"""Ask the panel, ask the judge, store the difficulties, and keep a share."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext_lazy as _

from benchwright.chunks import chunked
from benchwright.errors import Refused
from benchwright.items.kinds import ITEM_KINDS
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind, Queue
from benchwright.judging.consensus import consensus
from benchwright.models import Project
from curation.difficulty import selection
from curation.difficulty.keeping import apply_share
from curation.difficulty.scoring import PanelResult, Scoring
from curation.inference import runner
from curation.inference.judges.cases import save_new_ratings
from curation.inference.judges.checker import require_runtimes
from curation.inference.prompts import pin_prompts
from curation.inference.requests import summarise_obstacles
from curation.models import Answer, DifficultyRun, Finding, Query, Stage
from curation.models.findings import SUSPECT_REFERENCE
from curation.models.queries import UNROUTED
from curation.queries.drops import undo_drops

# An answer that the judge finds better than this does not contradict the reference.
FAILING = 0.5
_MEASURES = ["difficulty", "separation", "difficulty_basis", "difficulty_run", "stage"]


def dissent(sheet: PanelResult) -> Answer | None:
    """The answer on which the panel agrees, if the reference says something else."""
    content = sheet.query.current
    ratings = sheet.ratings.values()
    if ITEM_KINDS[content.kind].runs_code:
        return None
    if not content.reference or any(r.score > FAILING * r.max_score for r in ratings):
        return None
    answers = list(sheet.answers.values())
    text = consensus(content.posed, content.reference, [answer.text for answer in answers])
    return next((answer for answer in answers if answer.text == text), None)


def flag_suspects(project: Project, found: Sequence[tuple[PanelResult, Answer | None]]) -> None:
    """The latest panel has the say, unless a person has dismissed the flag on this reference."""
    ids = [sheet.query.pk for sheet, _answer in found]
    flags = Finding.objects.filter(name=SUSPECT_REFERENCE, query__in=ids)
    suspects = [sheet.query.pk for sheet, answer in found if answer]
    flags.filter(dismissed_at=None).exclude(query__in=suspects).delete()
    flagged = set(flags.current().values_list("query", flat=True))
    Finding.objects.bulk_create(
        Finding(
            project=project,
            query=sheet.query,
            revision=sheet.query.current,
            name=SUSPECT_REFERENCE,
            answer=answer,
        )
        for sheet, answer in found
        if answer and sheet.query.pk not in flagged
    )


@dataclass(frozen=True, slots=True)
class _PanelScores:
    revision: int
    basis: str
    scores: dict[str, float]


def work(lease: Lease) -> dict[str, Any]:
    if "models" not in lease.options:
        return _keep_only(lease)
    with runner.billed(lease, kept=0, dropped=0, unscored=0) as result:
        scoring = _ask(lease)
        marks, obstacles = _score(lease, scoring)
        result.update(unscored=len(obstacles), basis=Counter(m.basis for m in marks.values()))
        _leave_unscored(lease, list(obstacles), replace=bool(marks))
        causes = summarise_obstacles(obstacles.values())
        if not marks:
            raise Refused(f"No query could be scored: {causes}.")
        if causes:
            lease.warn(f"Not scored, and so not routed: {causes}.")
        run = _store(lease, marks)
        result.update(apply_share(lease, run, only=marks), suspect=count_suspects(lease.project))
        if result["suspect"]:
            lease.warn(f"References that the panel agrees against: {result['suspect']}.")
    return result


def count_suspects(project: Project) -> int:
    return (
        Finding.objects.filter(project=project, name=SUSPECT_REFERENCE, query__dropped="")
        .open()
        .count()
    )


def _ask(lease: Lease) -> Scoring:
    with lease.commit():
        pin_prompts(lease.project)
    scoring = Scoring(lease.project, lease.options)
    calls = runner.RequestRunner(lease)
    if not scoring.sample:
        raise Refused("There are no queries to score; ingest a log first.")
    require_runtimes(scoring.revisions)
    for warning in scoring.warnings():
        lease.warn(warning)
    calls.run(scoring.answer_plans(), later=scoring.judge_plans())
    calls.run(scoring.judge_plans())
    return scoring


def _score(lease: Lease, scoring: Scoring) -> tuple[dict[int, _PanelScores], dict[int, str]]:
    lease.begin("scoring", total=len(scoring.sample))
    marks = {}
    obstacles = {}
    for sheets in scoring.sheets():
        judgements = scoring.rate(sheets)
        scored = [sheet for sheet in sheets if len(sheet.ratings) >= scoring.quorum]
        found = [(sheet, dissent(sheet)) for sheet in scored]
        with lease.commit(advance=len(sheets)):
            save_new_ratings(judgements)
            flag_suspects(lease.project, found)
        for sheet in scored:
            scores = {name: r.score / r.max_score for name, r in sheet.ratings.items()}
            basis = max(rating.basis for rating in sheet.ratings.values())
            marks[sheet.query.pk] = _PanelScores(sheet.query.current.pk, basis, scores)
        obstacles.update({s.query.pk: s.obstacles[0] for s in sheets if s.query.pk not in marks})
    return marks, obstacles


def _leave_unscored(lease: Lease, ids: list[int], *, replace: bool) -> None:
    """Another panel's score does not stand in for this one's, unless this one scored nothing."""
    for chunk in chunked(ids):
        with lease.commit():
            stages = UNROUTED if replace else [Stage.INGESTED]
            queries = Query.objects.contenders().filter(pk__in=chunk, stage__in=stages)
            undo_drops(list(queries.exclude(dropped="").values_list("pk", flat=True)))
            queries.update(
                stage=Stage.UNSCORED, difficulty=None, separation=None, difficulty_basis=""
            )


def _store(lease: Lease, marks: dict[int, _PanelScores]) -> DifficultyRun:
    options = lease.options
    runs = lease.project.difficulty_runs
    fields = {name: options[name] for name in ("judge", "keep", "by", "quorum")}
    fields.update(panel=options["models"], scored=len(marks))
    fields["strengths"] = selection.strengths_of(mark.scores for mark in marks.values())
    # A sample says less of who is stronger than a larger run of the same panel did.
    larger = runs.filter(panel=options["models"], judge=options["judge"], scored__gt=len(marks))
    if options["sample"] and (earlier := larger.first()):
        fields.update(strengths=fields["strengths"] | earlier.strengths, scored=earlier.scored)
    with lease.commit():
        runs.filter(job=lease.job).delete()
        run = runs.create(job=lease.job, **fields)
    if run.by == "separating" and len(set(run.strengths.values())) < 2:
        lease.warn("No member of the panel is stronger than another, so the hardest were kept.")
    for chunk in chunked(marks):
        with lease.commit():
            for query in Query.objects.contenders().filter(pk__in=chunk):
                # It may have been edited since it was scored.
                if query.revision_id == (mark := marks[query.pk]).revision:
                    query.difficulty = selection.difficulty_of(mark.scores, run.strengths)
                    query.separation = selection.separation_of(mark.scores, run.strengths)
                    query.difficulty_basis = mark.basis
                    query.difficulty_run = run
                    query.stage = Stage.SCORED if query.stage in UNROUTED else query.stage
                    query.save(update_fields=_MEASURES)
    return run


def _keep_only(lease: Lease) -> dict[str, Any]:
    """Another share or rule, over the scores that are there."""
    runs = lease.project.difficulty_runs
    with lease.commit():
        run = runs.filter(job=lease.job).first()
        if not run:
            run = runs.all()[0]
            run.pk = None
            run.job = lease.job
            run.keep = lease.options["keep"]
            run.by = lease.options["by"]
            run.save()
    unscored = lease.project.queries.kept().filter(stage=Stage.UNSCORED).count()
    return {**apply_share(lease, run, only=None), "unscored": unscored}


KIND = JobKind(
    "difficulty",
    _("Difficulty"),
    work,
    summary=_("Kept %(kept)d, dropped %(dropped)d, unscored %(unscored)d."),
    phases={**runner.PHASES, "scoring": _("Scoring"), "selecting": _("Keeping a share")},
    queue=Queue.MODELS,
)
