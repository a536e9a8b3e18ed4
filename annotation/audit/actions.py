from typing import Any

from annotation.audit.claims import ReadClaims
from annotation.audit.scope import in_scope
from annotation.models import Policy
from benchwright.access import Actor, require
from benchwright.jobs.actions import start_job
from benchwright.llm.actions import find_model
from benchwright.models import Job, Project, Role
from curation.asking.options import ASKING_OPTIONS, asking_options
from curation.asking.spending import bill

AUDIT_OPTIONS = ("model", "fetch", *ASKING_OPTIONS)


def audit_references(actor: Actor, project: Project, **how: Any) -> Job:
    require(actor, project, Role.CURATOR)
    return start_job(actor, project, "audit", _options(project, **how))


def preview_audit(actor: Actor, project: Project, **how: Any) -> dict[str, Any]:
    require(actor, project, Role.CURATOR)
    options = _options(project, **how)
    if options["model"]:
        return ReadClaims(project, options).estimate()
    sample = in_scope(project, options).sample(options["sample"])
    return {"queries": len(sample), **bill([]), "warnings": []}


def _options(
    project: Project, model: str | None = None, fetch: bool = True, **asking: Any
) -> dict[str, Any]:
    """No model means the project's own, and an empty name means none."""
    name = Policy.of(project).model if model is None else model
    models = [find_model(name)] if name else []
    return {"model": name, "fetch": fetch} | asking_options(models, **asking)
