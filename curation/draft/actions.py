from typing import Any

from benchwright.access import Actor, require
from benchwright.jobs.actions import start_job
from benchwright.llm.actions import find_model
from benchwright.models import Job, Project, Role
from curation.asking.options import ASKING_OPTIONS, asking_options
from curation.draft.job import Draft

DRAFT_OPTIONS = ("model", "replace", *ASKING_OPTIONS)


def draft(actor: Actor, project: Project, **how: Any) -> Job:
    require(actor, project, Role.CURATOR)
    return start_job(actor, project, "draft", _options(**how))


def preview_draft(actor: Actor, project: Project, **how: Any) -> dict[str, Any]:
    require(actor, project, Role.CURATOR)
    return Draft(project, _options(**how)).estimate()


def _options(model: str, replace: bool = False, **asking: Any) -> dict[str, Any]:
    return {"model": model, "replace": replace} | asking_options([find_model(model)], **asking)
