from collections.abc import Sequence
from typing import Any

from benchwright.access import Actor, require
from benchwright.jobs.actions import start_job
from benchwright.llm.actions import find_model
from benchwright.models import Job, Project, Role
from curation.asking.options import ASKING_OPTIONS, asking_options
from curation.screen.job import Screen

SCREEN_OPTIONS = ("model", "ignore", *ASKING_OPTIONS)


def screen(actor: Actor, project: Project, **how: Any) -> Job:
    require(actor, project, Role.CURATOR)
    return start_job(actor, project, "screen", _options(**how))


def preview_screen(actor: Actor, project: Project, **how: Any) -> dict[str, Any]:
    require(actor, project, Role.CURATOR)
    return Screen(project, _options(**how)).estimate()


def _options(model: str, ignore: Sequence[str] = (), **asking: Any) -> dict[str, Any]:
    return {"model": model, "ignore": sorted(ignore)} | asking_options(
        [find_model(model)], **asking
    )
