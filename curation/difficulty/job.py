"""The difficulty job: ask the panel, ask the judge, store the difficulties, and keep a share."""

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
from benchwright.notices import Notice
from curation.difficulty import selection
from curation.difficulty.keeping import apply_share
from curation.difficulty.scoring import PanelResult, Scoring
from curation.doubt import votes
from curation.inference import runner
from curation.inference.judges.cases import save_new_ratings
from curation.inference.judges.checker import require_runtimes
from curation.inference.prompts import pin_prompts
from curation.inference.requests import summarise_obstacles
from curation.models import Answer, DifficultyRun, Finding, Query, Stage
from curation.models.findings import SUSPECT_REFERENCE
from curation.models.queries import UNROUTED
from curation.queries.drops import undo_drops

# An answer that gets more than this share of the top score does not contradict the reference.
_FAILING_SHARE = 0.5
_SCORED_FIELDS = ["difficulty", "separation", "difficulty_basis", "difficulty_run", "stage"]


@dataclass(frozen=True, slots=True)
class _PanelScores:
    """One query's scores, by member of the panel, from 0 to 1."""

    revision: int
    basis: str
    scores: dict[str, float]


def work(lease: Lease) -> dict[str, Any]:
    if "models" not in lease.options:
        return _keep_only(lease)
    with runner.billed(lease, kept=0, dropped=0, unscored=0) as result:
        scoring = _call_models(lease)
        scored_queries, obstacles = _score(lease, scoring)
        bases = Counter(scores.basis for scores in scored_queries.values())
        result.update(unscored=len(obstacles), basis=bases)
        _leave_unscored(lease, list(obstacles), replace=bool(scored_queries))
        causes = summarise_obstacles(obstacles.values())
        if not scored_queries:
            raise Refused(Notice("No query could be scored: %(causes)s.", causes=causes))
        if causes:
            lease.warn(Notice("Not scored, and so not routed: %(causes)s.", causes=causes))
        run = _store(lease, scored_queries)
        votes.count_votes(lease, list(scored_queries))
        result.update(
            apply_share(lease, run, only=scored_queries), suspect=count_suspects(lease.project)
        )
        if result["suspect"]:
            lease.warn(
                Notice(
                    "References that the panel agrees against: %(count)s.", count=result["suspect"]
                )
            )
    return result


def count_suspects(project: Project) -> int:
    return (
        Finding.objects.filter(project=project, name=SUSPECT_REFERENCE, query__dropped="")
        .open()
        .count()
    )


def _call_models(lease: Lease) -> Scoring:
    with lease.commit():
        pin_prompts(lease.project)
    scoring = Scoring(lease.project, lease.options)
    calls = runner.RequestRunner(lease)
    if not scoring.sample:
        raise Refused(Notice("There are no queries to score; ingest a log first."))
    require_runtimes(scoring.revisions)
    for warning in scoring.warnings():
        lease.warn(warning)
    calls.run(scoring.answer_plans(), later=scoring.judge_plans())
    calls.run(scoring.judge_plans())
    return scoring


def _score(lease: Lease, scoring: Scoring) -> tuple[dict[int, _PanelScores], dict[int, str]]:
    """By query id: the scores of those that reach the quorum, and why the others do not."""
    lease.begin("scoring", total=len(scoring.sample))
    scored_queries = {}
    obstacles = {}
    for results in scoring.results():
        ratings = scoring.rate(results)
        scored = [result for result in results if len(result.ratings) >= scoring.quorum]
        found = [(result, _dissenting_answer(result)) for result in scored]
        with lease.commit(advance=len(results)):
            save_new_ratings(ratings)
            _flag_suspects(lease.project, found)
        for result in scored:
            scores = {
                name: rating.score / rating.max_score for name, rating in result.ratings.items()
            }
            basis = max(rating.basis for rating in result.ratings.values())
            scored_queries[result.query.pk] = _PanelScores(result.query.current.pk, basis, scores)
        for result in results:
            if result.query.pk not in scored_queries:
                obstacles[result.query.pk] = result.obstacles[0]
    return scored_queries, obstacles


def _dissenting_answer(result: PanelResult) -> Answer | None:
    """The answer on which the panel agrees, if the reference says something else."""
    content = result.query.current
    ratings = result.ratings.values()
    if ITEM_KINDS[content.kind].runs_code:
        return None
    passes = any(rating.score > _FAILING_SHARE * rating.max_score for rating in ratings)
    if passes or not content.reference:
        return None
    answers = list(result.answers.values())
    text = consensus(content.posed, content.reference, [answer.text for answer in answers])
    return next((answer for answer in answers if answer.text == text), None)


def _flag_suspects(project: Project, found: Sequence[tuple[PanelResult, Answer | None]]) -> None:
    """Flag the references that this panel disputes, and unflag the rest. Dismissals stand."""
    ids = [result.query.pk for result, _answer in found]
    flags = Finding.objects.filter(name=SUSPECT_REFERENCE, query__in=ids)
    suspects = [result.query.pk for result, answer in found if answer]
    flags.filter(dismissed_at=None).exclude(query__in=suspects).delete()
    flagged = set(flags.current().values_list("query", flat=True))
    Finding.objects.bulk_create(
        Finding(
            project=project,
            query=result.query,
            revision=result.query.current,
            name=SUSPECT_REFERENCE,
            answer=answer,
        )
        for result, answer in found
        if answer and result.query.pk not in flagged
    )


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


def _store(lease: Lease, scored_queries: dict[int, _PanelScores]) -> DifficultyRun:
    options = lease.options
    runs = lease.project.difficulty_runs
    fields = {name: options[name] for name in ("judge", "keep", "by", "quorum")}
    fields.update(panel=options["models"], scored=len(scored_queries))
    fields["strengths"] = selection.strengths_of(
        scored.scores for scored in scored_queries.values()
    )
    # A sample says less of who is stronger than a larger run of the same panel did.
    larger = runs.filter(
        panel=options["models"], judge=options["judge"], scored__gt=len(scored_queries)
    )
    if options["sample"] and (earlier := larger.first()):
        fields.update(strengths=fields["strengths"] | earlier.strengths, scored=earlier.scored)
    with lease.commit():
        runs.filter(job=lease.job).delete()
        run = runs.create(job=lease.job, **fields)
    if run.by == "separating" and len(set(run.strengths.values())) < 2:
        lease.warn(
            Notice("No member of the panel is stronger than another, so the hardest were kept.")
        )
    for chunk in chunked(scored_queries):
        with lease.commit():
            for query in Query.objects.contenders().filter(pk__in=chunk):
                scored = scored_queries[query.pk]
                # It may have been edited since it was scored.
                if query.revision_id != scored.revision:
                    continue
                query.difficulty = selection.difficulty_of(scored.scores, run.strengths)
                query.separation = selection.separation_of(scored.scores, run.strengths)
                query.difficulty_basis = scored.basis
                query.difficulty_run = run
                if query.stage in UNROUTED:
                    query.stage = Stage.SCORED
                query.save(update_fields=_SCORED_FIELDS)
    return run


def _keep_only(lease: Lease) -> dict[str, Any]:
    """The job of `keep`: apply another share or rule to the stored scores."""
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
    phases={
        **runner.PHASES,
        **votes.PHASES,
        "scoring": _("Scoring"),
        "selecting": _("Keeping a share"),
    },
    queue=Queue.MODELS,
)
