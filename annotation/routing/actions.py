from collections.abc import Sequence
from typing import Any

from benchwright.access import Actor, require
from benchwright.jobs.actions import start_job
from benchwright.models import Job, Project, Role
from curation.difficulty.actions import PANEL_OPTIONS, difficulty_options
from curation.ingest.actions import ingest_options
from curation.sources.uploads import Upload


def route(actor: Actor, project: Project, limit: int | None = None, unscored: bool = False) -> Job:
    return start_job(actor, project, "route", {"limit": limit, "unscored": unscored})


def run(actor: Actor, project: Project, uploads: Sequence[Upload], **how: Any) -> Job:
    """Every stage from ingest to route, as one job. It takes those two stages' options."""
    require(actor, project, Role.CURATOR)
    panel = {name: how.pop(name) for name in PANEL_OPTIONS if name in how}
    difficulty = difficulty_options(project, **panel)
    ingest = ingest_options(project, uploads, **how)
    return start_job(actor, project, "run", {"ingest": ingest, "difficulty": difficulty})
