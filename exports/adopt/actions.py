from collections.abc import Sequence
from functools import partial
from typing import Any

from benchwright.access import Actor, require
from benchwright.jobs.actions import start_job
from benchwright.models import Job, Project, Role
from curation.ingest.actions import reading_options
from curation.sources.importing import accept_files
from curation.sources.uploads import Upload, store
from exports.adopt.keys import sort_out
from exports.adopt.reading import read_benchmark
from exports.releases.storing import require_new_version


def adopt(
    actor: Actor,
    project: Project,
    version: str,
    uploads: Sequence[Upload],
    *,
    skip_bad: bool = False,
    **how: Any,
) -> Job:
    require(actor, project, Role.CURATOR)
    # A job that was killed just after it stored the release has yet to be seen to its end.
    if not project.jobs.active().filter(stage="adopt", options__version=version).exists():
        require_new_version(project, version)
    how = reading_options(**how)
    questions = sort_out(uploads)[0]
    files = accept_files(project, questions, partial(read_benchmark, how=how))
    files += [store(project, upload) for upload in uploads if upload not in questions]
    options = {"version": version, "files": files, "how": how, "skip_bad": skip_bad}
    return start_job(actor, project, "adopt", options)
