from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor
from benchwright.errors import Refused
from benchwright.models import Project
from benchwright.stages.base import BaseStage, Page
from benchwright.stages.options import Name, Text
from benchwright.ui.navigation import Section, Tab
from benchwright.ui.pages import paginate
from curation.models import SourceKind
from curation.record.ids import queries_named
from curation.record.job import KIND
from curation.record.parsing import read_records
from curation.sources.importing import accept_files
from curation.sources.options import FileOptions


def _ingested_logs(project: Project) -> list[str]:
    names = project.sources.filter(kind=SourceKind.QUERIES).values_list("name", flat=True)
    return sorted(set(names))


@dataclass(frozen=True, kw_only=True)
class RecordOptions(FileOptions):
    source: Annotated[
        str,
        Name(
            _("The log that the ids are from"),
            help="the ingested file that the ids are from",
            metavar="NAME",
            offered=_ingested_logs,
            blank=_("Any"),
            rare=True,
        ),
    ] = ""
    release: Annotated[
        str,
        Text(
            _("Or the version that they are from"),
            help="the release that the ids are from",
            metavar="VERSION",
            rare=True,
        ),
    ] = ""
    model: Annotated[
        str,
        Text(
            _("The model, if the file names none"),
            help="of rows that name none",
            metavar="NAME",
            rare=True,
        ),
    ] = ""
    rater: Annotated[
        str,
        Text(
            _("The rater, if the file names none"),
            help="of scores that name none",
            metavar="NAME",
            rare=True,
        ),
    ] = ""


class RecordStage(BaseStage[RecordOptions]):
    job = KIND
    help = "Take in answers or ratings that were made elsewhere."
    options_class = RecordOptions
    api_path = "record/"
    page = Page("difficulty/record/", "record", "curation/record.html")
    tab = Tab(20, Section.IMPORT, _("Answers and ratings"), "record")
    field_order = ["uploads", "encoding"]

    def check(self, project: Project, options: RecordOptions) -> None:
        if options.source and options.source not in _ingested_logs(project):
            message = gettext("No log named “%(name)s” was ingested here.")
            raise Refused(message % {"name": options.source})
        if options.source and options.release:
            raise Refused(gettext("The ids are from a log or from a release; name only one."))
        # Refuses a release that is not there.
        queries_named(project, [], options.source, options.release)

    def job_options(self, project: Project, options: RecordOptions) -> dict[str, Any]:
        stored = super().job_options(project, options)
        read = partial(
            read_records, encoding=options.encoding, model=options.model, rater=options.rater
        )
        stored["files"] = accept_files(project, stored.pop("uploads"), read)
        return stored

    def page_context(self, request: HttpRequest, actor: Actor, project: Project) -> dict[str, Any]:
        return {"page": paginate(request, project.sources.filter(kind=SourceKind.RECORDS))}
