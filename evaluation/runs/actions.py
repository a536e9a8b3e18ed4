from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.errors import Conflict, NotFound, Refused
from benchwright.jobs.actions import start_job
from benchwright.judging import builtin
from benchwright.models import Job, LanguageModel, Project, Role
from curation.asking.options import ASKING_OPTIONS, asking_options
from curation.judges.checker import runs_code
from curation.judges.choosing import available_judges, require_judge, working_judges
from curation.models import Revision
from curation.prompts.library import prompts_of
from evaluation.models import Run
from evaluation.runs.entrants import callable_models, find_entrants, require_entrants
from evaluation.runs.estimating import estimate_evaluation
from evaluation.runs.examples import Examples
from evaluation.runs.freshness import choose_generations
from evaluation.runs.grading import Grading
from exports.formats.item import TEST
from exports.models import Release
from exports.releases.lineage import find_release

EVALUATE_OPTIONS = (
    "version",
    "models",
    "judge",
    "split",
    "temperature",
    "samples",
    "shots",
    "fresh",
    *ASKING_OPTIONS,
)
MOST_SAMPLES, MOST_SHOTS = 200, 25


def evaluate(actor: Actor, project: Project, **how: Any) -> Job:
    require(actor, project, Role.CURATOR)
    return start_job(actor, project, "evaluate", _options(project, **how))


def preview_evaluation(actor: Actor, project: Project, **how: Any) -> dict[str, Any]:
    """Calls and writes nothing."""
    require(actor, project, Role.CURATOR)
    options = _options(project, **how)
    release = find_release(project, options["version"])
    generations = {}
    if options["fresh"]:
        generations = choose_generations(project, callable_models(project, options["models"]))
    entrants = find_entrants(release, options, generations)
    grading = Grading(release, entrants, prompts_of(project), options)
    return estimate_evaluation(grading, options["retry"])


@transaction.atomic
def hide_run(actor: Actor, project: Project, id: int, hidden: bool) -> Run:
    """The model's run before it, if there is one, takes its place in the table."""
    require(actor, project, Role.CURATOR)
    run = runs_of(project).filter(pk=id).first()
    if run is None:
        raise NotFound(_("This project has no run %(id)d.") % {"id": id})
    run.hidden = hidden
    run.save(update_fields=["hidden"])
    audit(actor, project, "run.hide" if hidden else "run.restore", run=run.pk)
    return run


def runs_of(project: Project) -> QuerySet[Run]:
    runs = Run.objects.filter(board__release__project=project).select_related("board__release")
    return runs.defer("board__release__header", "board__release__record")


def require_standing(release: Release) -> None:
    if release.withdrawn_at:
        message = _("Version %(version)s is withdrawn, so nothing more is scored on it.")
        raise Conflict(message % {"version": release.version})


def require_split(release: Release, split: str) -> None:
    if not release.items.filter(split=split).exists():
        message = _("Version %(version)s has no items in the split “%(split)s”.")
        raise Refused(message % {"version": release.version, "split": split})


def _options(
    project: Project,
    *,
    version: str,
    models: Sequence[str],
    judge: str = builtin.NAME,
    split: str = TEST,
    temperature: float | None = None,
    samples: int = 1,
    shots: int = 0,
    fresh: bool = False,
    **asking: Any,
) -> dict[str, Any]:
    release = find_release(project, version)
    require_standing(release)
    require_split(release, split)
    require_entrants(project, models)
    require_judge(judge, available_judges(project))
    if temperature is not None and not 0 <= temperature <= 2:
        raise Refused(_("A temperature is from 0 to 2."))
    _require_samples(release, samples, temperature)
    _require_shots(release, shots)
    if fresh:
        _require_fresh(project, models, judge)
    options = {"version": version, "models": list(models), "judge": judge, "split": split}
    called = LanguageModel.objects.filter(name__in=[*models, judge])
    how = {"temperature": temperature, "samples": samples, "shots": shots, "fresh": fresh}
    return {**options, **how, **asking_options(called, **asking)}


def _require_fresh(project: Project, models: Sequence[str], judge: str) -> None:
    if not callable_models(project, models):
        raise Refused(_("These models were recorded or submitted, and cannot be asked again."))
    if judge not in working_judges(project):
        message = _("The ratings of “%(name)s” were recorded, so it cannot judge fresh answers.")
        raise Refused(message % {"name": judge})


def _require_samples(release: Release, samples: int, temperature: float | None) -> None:
    if not 1 <= samples <= MOST_SAMPLES:
        raise Refused(_("The number of samples is from 1 to %(most)d.") % {"most": MOST_SAMPLES})
    if samples > 1 and temperature == 0:
        raise Refused(_("At a temperature of 0, all samples would be the same."))
    if samples > 1 and not runs_code(
        Revision.objects.filter(pk__in=release.items.values("revision"))
    ):
        raise Refused(_("Only items of code take several samples, and this version has none."))


def _require_shots(release: Release, shots: int) -> None:
    if not 0 <= shots <= MOST_SHOTS:
        raise Refused(_("The number of examples is from 0 to %(most)d.") % {"most": MOST_SHOTS})
    if shots > (count := len(Examples.of(release, shots).items)):
        message = _("Examples are the multiple-choice items of the dev split, which has %(count)d.")
        raise Refused(message % {"count": count})
