from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext as _

from benchwright.access import Actor, require
from benchwright.errors import Refused
from benchwright.jobs.actions import start_job
from benchwright.judging import builtin
from benchwright.models import Job, LanguageModel, Project, Role
from curation.difficulty.job import calls_needed, sample_of
from curation.difficulty.panel import assemble, recorded_models, recorded_raters

DEFAULT_KEEP = 0.5
PANEL_OPTIONS = ("models", "judge", "keep", "sample")


def difficulty(actor: Actor, project: Project, **how: Any) -> Job:
    require(actor, project, Role.CURATOR)
    return start_job(actor, project, "difficulty", difficulty_options(project, **how))


def preview_difficulty(actor: Actor, project: Project, **how: Any) -> dict[str, Any]:
    """How many questions each model would be asked. Calls and writes nothing."""
    require(actor, project, Role.CURATOR)
    options = difficulty_options(project, **how)
    panel, sample = assemble(options["models"]), sample_of(project, options["sample"])
    needed = calls_needed(project, panel, options["judge"], sample)
    return {"queries": len(sample), "calls": {m.name: len(needed.get(m, [])) for m in panel}}


def available_models(project: Project) -> list[str]:
    return sorted(
        {*LanguageModel.objects.values_list("name", flat=True), *recorded_models(project)}
    )


def available_judges(project: Project) -> list[str]:
    return [builtin.NAME, *sorted(recorded_raters(project))]


def difficulty_options(
    project: Project,
    *,
    models: Sequence[str],
    judge: str = builtin.NAME,
    keep: float = DEFAULT_KEEP,
    sample: int | None = None,
) -> dict[str, Any]:
    if not 0 < keep <= 1:
        raise Refused(_("The share to keep is above 0 and at most 1."))
    if not models or len(set(models)) < len(models):
        raise Refused(_("The panel needs at least one model, and each only once."))
    known = available_models(project)
    if unknown := [name for name in models if name not in known]:
        message = _("There is no model “%(name)s”; add it with `model add`, or record its answers.")
        raise Refused(message % {"name": unknown[0]})
    if judge not in (judges := available_judges(project)):
        message = _("There is no judge “%(name)s”; this project has %(known)s.")
        raise Refused(message % {"name": judge, "known": ", ".join(judges)})
    return {"models": list(models), "judge": judge, "keep": keep, "sample": sample}
