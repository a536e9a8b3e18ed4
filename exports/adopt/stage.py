from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from django.utils.translation import gettext_lazy as _

from benchwright.models import Project
from benchwright.stages.base import BaseStage
from benchwright.stages.options import Switch, Text
from curation.ingest.options import ColumnOptions
from curation.sources.importing import accept_files
from curation.sources.uploads import store
from exports.adopt.job import KIND
from exports.adopt.keys import separate_key_files
from exports.adopt.reading import read_benchmark
from exports.releases.storing import require_new_version


@dataclass(frozen=True, kw_only=True)
class AdoptOptions(ColumnOptions):
    version: Annotated[
        str, Text(_("Version"), metavar="VERSION", positional=True, placeholder="1.0")
    ]
    skip_bad: Annotated[
        bool,
        Switch(
            _("Leave out the rows that cannot be used (--skip-bad)"),
            help="leave out the rows that cannot be used; else one refuses all",
        ),
    ] = False


class AdoptStage(BaseStage[AdoptOptions]):
    """Its page is in views.py, as it has a field for each column in place of `map`."""

    job = KIND
    help = "Make a release of a published benchmark, with its ids and text untouched."
    options_class = AdoptOptions
    api_path = "adopt/"
    field_order = ["uploads", "version", "kind", "encoding"]

    def check(self, project: Project, options: AdoptOptions) -> None:
        # A job that was killed just after it stored the release must be allowed to finish.
        unfinished = project.jobs.active().filter(stage=KIND.name, options__version=options.version)
        if not unfinished.exists():
            require_new_version(project, options.version)

    def job_options(self, project: Project, options: AdoptOptions) -> dict[str, Any]:
        how = options.for_reader()
        questions, _keys = separate_key_files(options.uploads)
        files = accept_files(project, questions, partial(read_benchmark, how=how))
        files += [store(project, upload) for upload in options.uploads if upload not in questions]
        return {
            "version": options.version,
            "files": files,
            "how": how,
            "skip_bad": options.skip_bad,
        }
