"""The difficulty job: ask the panel, ask the judge, store the difficulties, and keep a share."""

from collections import Counter
from typing import Any

from django.utils.translation import gettext_lazy as _

from benchwright.chunks import chunked
from benchwright.database import bulk
from benchwright.errors import Refused
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind, Queue
from benchwright.notices import Notice
from curation.difficulty import selection
from curation.difficulty.asking import Outcome, PanelScores, ask_everyone, ask_thriftily
from curation.difficulty.bases import bases_of
from curation.difficulty.drafting import Drafter
from curation.difficulty.keeping import apply_share
from curation.difficulty.scoring import Scoring
from curation.difficulty.suspects import count_suspects
from curation.doubt import votes
from curation.inference import runner
from curation.inference.judges.checker import require_runtimes
from curation.inference.prompts import pin_prompts
from curation.inference.requests import summarise_obstacles
from curation.models import Basis, DifficultyRun, Query, Source, Stage
from curation.models.queries import UNROUTED
from curation.queries.drops import undo_drops

_NO_SCORE = {"difficulty": None, "separation": None, "difficulty_answers": None}
_SCORED_FIELDS = [*_NO_SCORE, "difficulty_basis", "difficulty_run", "stage"]


def work(lease: Lease) -> dict[str, Any]:
    if "models" not in lease.options:
        return _keep_only(lease)
    with runner.billed(lease, kept=0, dropped=0, surplus=0, unscored=0) as result:
        with lease.commit():
            pin_prompts(lease.project)
        scoring = Scoring(lease.project, lease.options)
        outcome = _ask(lease, scoring)
        scored = outcome.scored
        bases = Counter(scores.basis for scores in scored.values())
        bases.update([Basis.UNRANKED.value] * len(scoring.unranked))
        result.update(unscored=len(outcome.obstacles), basis=bases)
        _leave_unscored(lease, list(outcome.obstacles), replace=bool(scored))
        causes = summarise_obstacles(outcome.obstacles.values())
        if scoring.sample and not scored:
            raise Refused(Notice("No query could be scored: %(causes)s.", causes=causes))
        if causes:
            lease.warn(Notice("Not scored, and so not routed: %(causes)s.", causes=causes))
        run = _store_run(lease, scored, scoring.source)
        _store_scores(lease, run, scored)
        _store_unranked(lease, run, scoring.unranked)
        votes.count_votes(lease, list(scored))
        result.update(apply_share(lease, run, only={*scored, *scoring.unranked}))
        result["suspect"] = count_suspects(lease.project)
        result["trust"] = [
            {"basis": each.basis, "queries": each.queries, "note": each.note}
            for each in bases_of(lease.project.queries.filter(difficulty_run=run))
        ]
        if result["suspect"]:
            lease.warn(
                Notice(
                    "References that the panel agrees against: %(count)s. "
                    "The Doubts page and `doubt list` give the reasons.",
                    count=result["suspect"],
                )
            )
    return result


def _ask(lease: Lease, scoring: Scoring) -> Outcome:
    if not (scoring.sample or scoring.unranked):
        raise Refused(Notice("There are no queries to score; ingest a log first."))
    require_runtimes(scoring.revisions)
    for warning in scoring.warnings():
        lease.warn(warning)
    calls = runner.RequestRunner(lease)
    undrafted = {}
    if name := lease.options.get("draft_with"):
        drafter = Drafter(lease.project, name, scoring.sample)
        calls.run(drafter.plans(), later=[*scoring.answer_plans(), *scoring.judge_plans()])
        undrafted = drafter.apply(lease)
    ask = ask_thriftily if lease.options.get("thrifty") else ask_everyone
    outcome = ask(lease, calls, scoring.narrowed(scoring.panel, set(scoring.sample) - {*undrafted}))
    outcome.obstacles.update(undrafted)
    return outcome


def _leave_unscored(lease: Lease, ids: list[int], *, replace: bool) -> None:
    """Another panel's score does not stand in for this one's, unless this one scored nothing."""
    for chunk in chunked(ids):
        with lease.commit():
            stages = UNROUTED if replace else [Stage.INGESTED]
            queries = Query.objects.contenders().filter(pk__in=chunk, stage__in=stages)
            undo_drops(list(queries.exclude(dropped="").values_list("pk", flat=True)))
            queries.update(stage=Stage.UNSCORED, difficulty_basis="", **_NO_SCORE)


def _store_run(
    lease: Lease, scored: dict[int, PanelScores], source: Source | None
) -> DifficultyRun:
    options = lease.options
    runs = lease.project.difficulty_runs
    fields = {name: options[name] for name in ("judge", "keep", "by", "quorum")}
    fields.update(panel=options["models"], scored=len(scored), source=source.pk if source else "")
    # A thrifty run's last member saw only hard queries, so all are compared on those.
    complete = (each.scores for each in scored.values() if not each.answers)
    fields["strengths"] = selection.strengths_of(complete)
    # A sample says less of who is stronger than a larger run of the same panel did.
    larger = runs.filter(panel=options["models"], judge=options["judge"], scored__gt=len(scored))
    if options["sample"] and (earlier := larger.first()):
        fields.update(strengths=fields["strengths"] | earlier.strengths, scored=earlier.scored)
    with lease.commit():
        runs.filter(job=lease.job).delete()
        run = runs.create(job=lease.job, **fields)
    if run.by == "separating" and len(set(run.strengths.values())) < 2:
        lease.warn(
            Notice("No member of the panel is stronger than another, so the hardest were kept.")
        )
    return run


def _store_scores(lease: Lease, run: DifficultyRun, scored: dict[int, PanelScores]) -> None:
    for chunk in chunked(scored):
        with lease.commit():
            changed = []
            for query in Query.objects.contenders().filter(pk__in=chunk):
                found = scored[query.pk]
                # It may have been edited since it was scored.
                if query.revision_id != found.revision:
                    continue
                if found.answers:
                    query.difficulty = selection.difficulty_of(found.scores)
                    query.separation = None
                else:
                    due = {
                        name: run.strengths[name] for name in run.strengths.keys() - found.drafters
                    }
                    query.difficulty = selection.difficulty_of(found.scores, due)
                    query.separation = selection.separation_of(found.scores, run.strengths)
                query.difficulty_answers = found.answers
                query.difficulty_basis = found.basis
                query.difficulty_run = run
                if query.stage in UNROUTED:
                    query.stage = Stage.SCORED
                changed.append(query)
            bulk.update(Query, _SCORED_FIELDS, changed)


def _store_unranked(lease: Lease, run: DifficultyRun, ids: list[int]) -> None:
    for chunk in chunked(ids):
        with lease.commit():
            queries = Query.objects.contenders().filter(pk__in=chunk)
            queries.update(difficulty_basis=Basis.UNRANKED, difficulty_run=run, **_NO_SCORE)
            queries.filter(stage__in=UNROUTED).update(stage=Stage.SCORED)


def _keep_only(lease: Lease) -> dict[str, Any]:
    """The job of `keep`: apply another share or rule to the stored scores."""
    runs = lease.project.difficulty_runs
    with lease.commit():
        run = runs.filter(job=lease.job).first()
        if not run:
            run = runs.all()[0]
            run.pk = None
            run.job = lease.job
            run.source = ""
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
