"""What a stage says of itself, and the list of all stages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from django import forms
from django.http import HttpRequest

from benchwright.access import Actor, require
from benchwright.jobs import registry
from benchwright.jobs.actions import start_job
from benchwright.models import Job, Project, Role
from benchwright.stages.options import declared_in, options_form
from benchwright.ui import navigation
from benchwright.ui.pages import posted

OptionsT = TypeVar("OptionsT")


@dataclass(frozen=True)
class Page:
    # Under /p/<slug>/.
    path: str
    url_name: str
    template: str
    # The name of the URL to go to once the job is started, if not this page's.
    then: str = ""


class BaseStage(Generic[OptionsT]):
    """A job that a curator starts with options. Subclass it, and `register` an instance."""

    job: ClassVar[registry.JobKind]
    # One sentence, for `--help` and the API's schema.
    help: ClassVar[str]
    # What the API's schema says after that.
    api_help: ClassVar[str] = ""
    # A dataclass, as benchwright.stages.options describes.
    options_class: type[OptionsT]

    # Under /api/v1/projects/<slug>/. Empty if the app's api_urls.py routes a view of its own.
    api_path: ClassVar[str] = ""
    # None if the app's urls.py routes a view of its own.
    page: ClassVar[Page | None] = None
    tab: ClassVar[navigation.Tab | None] = None
    # The options that the form shows first.
    field_order: ClassVar[Sequence[str]] = ()
    # What a dry run does. A stage that has this implements `preview`.
    dry_run_help: ClassVar[str] = ""

    def start(self, actor: Actor, project: Project, options: OptionsT) -> Job:
        require(actor, project, Role.CURATOR)
        self.check(project, options)
        return start_job(actor, project, self.job.name, self.job_options(project, options))

    def dry_run(self, actor: Actor, project: Project, options: OptionsT) -> Mapping[str, Any]:
        require(actor, project, Role.CURATOR)
        self.check(project, options)
        return self.preview(project, options)

    def check(self, project: Project, options: OptionsT) -> None:
        """Raise `Refused` if the job cannot run with these options."""

    def job_options(self, project: Project, options: OptionsT) -> dict[str, Any]:
        """What the job's row stores, and its work reads as `lease.options`."""
        stored = {}
        for each in declared_in(self.options_class):
            value = getattr(options, each.name)
            # As JSON gives it back, so that the same request is known to be the same job.
            stored[each.name] = list(value) if isinstance(value, tuple) else value
        return stored

    def preview(self, project: Project, options: OptionsT) -> Mapping[str, Any]:
        """Calls and writes nothing. Its return type, a `TypedDict`, is the API's schema."""
        raise NotImplementedError

    def form(self, request: HttpRequest, project: Project) -> forms.Form:
        initial = self.initial(request, project)
        form = options_form(self.options_class, project, initial=initial, **posted(request))
        form.order_fields(self.field_order)
        return form

    def initial(self, request: HttpRequest, project: Project) -> dict[str, Any]:
        names = [each.name for each in declared_in(self.options_class) if each.option.remembered]
        last = self.last_job(request, project) if names else None
        if last is None:
            return {}
        return {name: last.options[name] for name in names if name in last.options}

    def last_job(self, request: HttpRequest, project: Project) -> Job | None:
        """The job whose remembered options the form starts out with."""
        return project.jobs.filter(stage=self.job.name).first()

    def page_context(self, request: HttpRequest, actor: Actor, project: Project) -> dict[str, Any]:
        """What the template shows besides `form`."""
        return {}

    def preview_context(self, preview: Mapping[str, Any]) -> dict[str, Any]:
        """What it shows too after a dry run."""
        return {"preview": preview}


STAGES: list[BaseStage[Any]] = []


def register(*stages: BaseStage[Any]) -> None:
    """Call this in the app's `ready()`, which is before the URLs are loaded."""
    for stage in stages:
        STAGES.append(stage)
        registry.register(stage.job)
        if stage.tab:
            navigation.register(stage.tab)
