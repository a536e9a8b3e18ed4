from collections.abc import Sequence
from functools import partial

from django.utils.translation import gettext as _

from benchwright.access import Actor, require
from benchwright.errors import Refused
from benchwright.jobs.actions import start_job
from benchwright.models import Job, Project, Role
from curation.models import SourceKind
from curation.record.ids import queries_named
from curation.record.parsing import read_records
from curation.sources.importing import accept_files
from curation.sources.uploads import Upload


def record(
    actor: Actor,
    project: Project,
    uploads: Sequence[Upload],
    *,
    encoding: str = "",
    source: str = "",
    release: str = "",
    model: str = "",
    rater: str = "",
) -> Job:
    """Take in answers and ratings made elsewhere. The ids are a log's, or a release's."""
    require(actor, project, Role.CURATOR)
    if source and not project.sources.filter(kind=SourceKind.QUERIES, name=source).exists():
        raise Refused(_("No log named “%(name)s” was ingested here.") % {"name": source})
    if source and release:
        raise Refused(_("The ids are from a log or from a release; name only one."))
    queries_named(project, [], source, release)
    read = partial(read_records, encoding=encoding, model=model, rater=rater)
    files = accept_files(project, uploads, read)
    options = {
        "files": files,
        "encoding": encoding,
        "source": source,
        "release": release,
        "model": model,
        "rater": rater,
    }
    return start_job(actor, project, "record", options)
