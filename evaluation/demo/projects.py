"""The demo's two logs, taken through the pipeline by the same actions that a team would call."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from annotation.routing.actions import route
from benchwright.access import COMMAND_LINE
from benchwright.errors import Conflict
from benchwright.home import FIXTURES
from benchwright.llm.actions import add_model
from benchwright.models import Job, JobState, Project
from curation.classify.actions import classify, init_project
from curation.dedup.actions import dedup
from curation.difficulty.actions import difficulty
from curation.ingest.actions import ingest
from curation.record.actions import record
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

T = TypeVar("T")
RunJob = Callable[[Callable[[], Job]], object]


@dataclass(frozen=True)
class Sample:
    slug: str
    name: str
    queries: str
    panel: list[str]
    taxonomy: str | None = None
    answers: str = ""


SAMPLES = [
    Sample("demo-en", "English demo (model-written samples)", "queries-en.jsonl", [*LOCAL_MODELS]),
    # The local models cannot answer Chinese.
    Sample(
        "demo-zh",
        "中文演示（模型编写的样例）",
        "queries-zh.jsonl",
        PANEL,
        taxonomy="alignbench",
        answers="answers-zh.jsonl",
    ),
]


def build(sample: Sample, run_job: RunJob) -> Project:
    actor, project = COMMAND_LINE, open_project(sample.slug, sample.name, sample.taxonomy)
    for name in LOCAL_MODELS.keys() & sample.panel:
        add_model(actor, name, local=LOCAL_MODELS[name], max_tokens=MAX_TOKENS)
    recording = partial(from_fixture, sample.answers, partial(record, actor, project))
    stages: dict[str, Callable[[], Job]] = {
        "ingest": partial(from_fixture, sample.queries, partial(ingest, actor, project)),
        "dedup": partial(dedup, actor, project),
        "classify": partial(classify, actor, project),
        **({"record": recording} if sample.answers else {}),
        "difficulty": partial(difficulty, actor, project, models=sample.panel),
        "route": lambda: route(actor, project, project.queries.kept().count() - _UNROUTED),
    }
    run_stages(project, stages, run_job)
    return project


def open_project(slug: str, name: str, taxonomy: str | None = None) -> Project:
    project = Project.objects.filter(slug=slug).first()
    if project and project.name != name:
        raise Conflict(f"This home has a project {slug} of its own; give the demo another --home.")
    return project or init_project(COMMAND_LINE, slug, name=name, taxonomy=taxonomy)


def from_fixture(name: str, action: Callable[[list[Upload]], T]) -> T:
    with from_paths([str(FIXTURES / "demo" / name)]) as uploads:
        return action(uploads)


def run_stages(project: Project, stages: Mapping[str, Callable[[], Job]], run_job: RunJob) -> None:
    """Those that have not run yet, so that a second start only serves."""
    for stage, start in stages.items():
        if not project.jobs.filter(stage=stage, state=JobState.DONE).exists():
            run_job(start)
