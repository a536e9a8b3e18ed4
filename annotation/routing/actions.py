from collections.abc import Sequence
from typing import Any

from benchwright.access import Actor, require
from benchwright.jobs.actions import start_job
from benchwright.models import Job, Project, Role
from curation.difficulty.actions import difficulty_options
from curation.ingest.actions import ingest_options
from curation.sources.uploads import Upload


def route(actor: Actor, project: Project, limit: int | None = None) -> Job:
    return start_job(actor, project, "route", {"limit": limit})


def run(
    actor: Actor,
    project: Project,
    uploads: Sequence[Upload],
    *,
    column: str = "",
    encoding: str = "",
    limit: int | None = None,
    **panel: Any,
) -> Job:
    """Every stage from ingest to route, as one job. `limit` is on the rows to read."""
    require(actor, project, Role.CURATOR)
    difficulty = difficulty_options(project, **panel)
    ingest = ingest_options(project, uploads, column=column, encoding=encoding, limit=limit)
    return start_job(actor, project, "run", {"ingest": ingest, "difficulty": difficulty})
