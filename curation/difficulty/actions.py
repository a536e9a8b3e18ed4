from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.utils.translation import gettext as _

from benchwright.access import Actor, require
from benchwright.errors import Refused
from benchwright.jobs.actions import start_job
from benchwright.judging import builtin
from benchwright.models import Job, LanguageModel, Project, Role
from curation.asking.options import ASKING_OPTIONS, asking_options
from curation.difficulty.estimating import estimate_difficulty
from curation.difficulty.histograms import histograms_of
from curation.difficulty.panel import require_models
from curation.judges.choosing import available_judges, require_judge
from curation.models import Rule

DEFAULT_KEEP = 0.5
PANEL_OPTIONS = ("models", "judge", "keep", "by", "quorum", *ASKING_OPTIONS)


def difficulty(actor: Actor, project: Project, **how: Any) -> Job:
    require(actor, project, Role.CURATOR)
    return start_job(actor, project, "difficulty", difficulty_options(project, **how))


def preview_difficulty(actor: Actor, project: Project, **how: Any) -> dict[str, Any]:
    """Calls and writes nothing."""
    require(actor, project, Role.CURATOR)
    return estimate_difficulty(project, difficulty_options(project, **how))


def keep_share(actor: Actor, project: Project, keep: float, by: str | None = None) -> Job:
    """Choose again from the scores that are there, by the last rule unless one is given."""
    require(actor, project, Role.CURATOR)
    return start_job(actor, project, "difficulty", _share_options(project, keep, by))


def preview_share(
    actor: Actor, project: Project, keep: float, by: str | None = None
) -> dict[str, Any]:
    require(actor, project, Role.CURATOR)
    options = _share_options(project, keep, by)
    categories = [
        {
            **{name: getattr(each, name) for name in ("category", "kept", "dropped", "mean")},
            "bins": list(map(asdict, each.bins)),
        }
        for each in histograms_of(project, keep, options["by"])
    ]
    totals = {name: sum(each[name] for each in categories) for name in ("kept", "dropped")}
    return {**options, **totals, "categories": categories}


def difficulty_options(
    project: Project,
    *,
    models: Sequence[str],
    judge: str = builtin.NAME,
    keep: float = DEFAULT_KEEP,
    by: str = Rule.HARDEST.value,
    quorum: int | None = None,
    **asking: Any,
) -> dict[str, Any]:
    if not models or len(set(models)) < len(models):
        raise Refused(_("The panel needs at least one model, and each only once."))
    if quorum and quorum > len(models):
        raise Refused(_("The quorum is larger than the panel."))
    _check_share(keep, by, quorum or len(models))
    require_models(project, models)
    require_judge(judge, available_judges(project))
    called = LanguageModel.objects.filter(name__in=[*models, judge])
    options = {"models": list(models), "judge": judge, "keep": keep, "by": by, "quorum": quorum}
    return options | asking_options(called, **asking)


def _share_options(project: Project, keep: float, by: str | None) -> dict[str, Any]:
    run = project.difficulty_runs.first()
    if run is None:
        raise Refused(_("Nothing is scored yet; run difficulty first."))
    _check_share(keep, by or run.by, len(run.panel))
    return {"keep": keep, "by": by or run.by}


def _check_share(keep: float, by: str, scores: int) -> None:
    if not 0 < keep <= 1:
        raise Refused(_("The share to keep is above 0 and at most 1."))
    if by == Rule.SEPARATING and scores < 2:
        raise Refused(_("Telling models apart takes the scores of at least two."))
