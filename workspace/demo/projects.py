"""The demo's two logs, taken through the pipeline by the same actions that a team would call."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial

from annotation.routing.route import RouteOptions, RouteStage
from benchwright.access import COMMAND_LINE
from benchwright.errors import Conflict
from benchwright.home import FIXTURES
from benchwright.model_settings.actions import add_model
from benchwright.models import Job, JobState, Project
from curation.classify.actions import init_project
from curation.classify.stage import ClassifyOptions, ClassifyStage
from curation.dedup.stage import DedupOptions, DedupStage
from curation.difficulty.stage import DifficultyOptions, DifficultyStage
from curation.ingest.options import IngestOptions
from curation.ingest.stage import IngestStage
from curation.record.stage import RecordOptions, RecordStage
from curation.sources.uploads import Upload, from_paths

# Small enough for two cores to answer the sample in about a minute.
LOCAL_MODELS = {
    "demo-smollm2-135m": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "demo-flan-t5-small": "google/flan-t5-small",
    "demo-flan-t5-base": "google/flan-t5-base",
}
MAX_TOKENS = 48
# The rest stay unrouted, for the visitor to route.
_UNROUTED = 4
PANEL = ["sample-strong", "sample-medium", "sample-weak"]

RunJob = Callable[[Callable[[], Job]], object]


@dataclass(frozen=True)
class Sample:
    slug: str
    name: str
    logs: list[str]
    panel: list[str]
    taxonomy: str | None = None
    answers: tuple[str, ...] = ()


SAMPLES = [
    Sample(
        "demo-en",
        "English demo (model-written samples)",
        ["queries-en.jsonl", "chats-en.jsonl", "criteria-en.jsonl"],
        [*LOCAL_MODELS],
    ),
    # The local models cannot answer Chinese.
    Sample(
        "demo-zh",
        "中文演示（模型编写的样例）",
        ["queries-zh.jsonl", "chats-zh.jsonl", "criteria-zh.jsonl"],
        PANEL,
        taxonomy="alignbench",
        answers=("answers-zh.jsonl", "answers-chats-zh.jsonl", "answers-criteria-zh.jsonl"),
    ),
]


def build(sample: Sample, run_job: RunJob) -> Project:
    actor = COMMAND_LINE
    project = open_project(sample.slug, sample.name, sample.taxonomy)
    for name in LOCAL_MODELS.keys() & sample.panel:
        add_model(actor, name, local=LOCAL_MODELS[name], max_tokens=MAX_TOKENS)
    stages: dict[str, Callable[[], Job]] = {
        "ingest": partial(ingest_fixture, project, *sample.logs),
        "dedup": partial(DedupStage().start, actor, project, DedupOptions()),
        "classify": partial(ClassifyStage().start, actor, project, ClassifyOptions()),
    }
    if sample.answers:
        stages["record"] = partial(record_fixture, project, *sample.answers)
    panel = DifficultyOptions(models=sample.panel)
    stages["difficulty"] = partial(DifficultyStage().start, actor, project, panel)
    stages["route"] = partial(_route_most, project)
    run_stages(project, stages, run_job)
    return project


def open_project(slug: str, name: str, taxonomy: str | None = None) -> Project:
    project = Project.objects.filter(slug=slug).first()
    if project and project.name != name:
        raise Conflict(f"This home has a project {slug} of its own; give the demo another --home.")
    return project or init_project(COMMAND_LINE, slug, name=name, taxonomy=taxonomy)


def open_fixture(*names: str) -> AbstractContextManager[list[Upload]]:
    return from_paths([str(FIXTURES / "demo" / name) for name in names])


def ingest_fixture(project: Project, *names: str) -> Job:
    with open_fixture(*names) as uploads:
        return IngestStage().start(COMMAND_LINE, project, IngestOptions(uploads=uploads))


def record_fixture(project: Project, *names: str) -> Job:
    with open_fixture(*names) as uploads:
        return RecordStage().start(COMMAND_LINE, project, RecordOptions(uploads=uploads))


def _route_most(project: Project) -> Job:
    limit = project.queries.kept().count() - _UNROUTED
    return RouteStage().start(COMMAND_LINE, project, RouteOptions(limit=limit))


def run_stages(project: Project, stages: Mapping[str, Callable[[], Job]], run_job: RunJob) -> None:
    """Those that have not run yet, so that a second start only serves."""
    for stage, start in stages.items():
        if not project.jobs.filter(stage=stage, state=JobState.DONE).exists():
            run_job(start)
