from collections.abc import Sequence
from functools import partial
from typing import Any

from benchwright.access import Actor, require
from benchwright.jobs.actions import start_job
from benchwright.models import Job, Project, Role
from curation.ingest.actions import reading_options
from curation.sources.importing import accept_files
from curation.sources.uploads import Upload
from exports.adopt.reading import read_benchmark
from exports.releases.storing import require_new_version


def adopt(
    actor: Actor, project: Project, version: str, uploads: Sequence[Upload], **how: Any
) -> Job:
    require(actor, project, Role.CURATOR)
    require_new_version(project, version)
    how = reading_options(**how)
    files = accept_files(project, uploads, partial(read_benchmark, how=how))
    return start_job(actor, project, "adopt", {"version": version, "files": files, "how": how})
