"""The demo's two projects, made by the same actions that a team would call."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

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
from curation.sources.uploads import from_paths

# Small enough for two cores to answer the sample in about a minute.
LOCAL_MODELS = {
    "demo-smollm2-135m": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "demo-flan-t5-small": "google/flan-t5-small",
    "demo-flan-t5-base": "google/flan-t5-base",
}
MAX_TOKENS = 48
# The rest stay unrouted, for the visitor to route.
_UNROUTED = 4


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
        ["sample-strong", "sample-medium", "sample-weak"],
        taxonomy="alignbench",
        answers="answers-zh.jsonl",
    ),
]


def build(sample: Sample, run_job: Callable[[Callable[[], Job]], object]) -> Project:
    """Run the stages that have not run yet, so that a second start only serves."""
    actor = COMMAND_LINE
    project = Project.objects.filter(slug=sample.slug).first()
    if project is None:
        project = init_project(actor, sample.slug, name=sample.name, taxonomy=sample.taxonomy)
    elif project.name != sample.name:
        raise Conflict(
            f"This home has a project {sample.slug} of its own; give the demo another --home."
        )
    for name in LOCAL_MODELS.keys() & sample.panel:
        add_model(actor, name, local=LOCAL_MODELS[name], max_tokens=MAX_TOKENS)

    def load(action: Callable[..., Job], name: str) -> Job:
        with from_paths([str(FIXTURES / "demo" / name)]) as uploads:
            return action(actor, project, uploads)

    stages: dict[str, Callable[[], Job]] = {
        "ingest": partial(load, ingest, sample.queries),
        "dedup": partial(dedup, actor, project),
        "classify": partial(classify, actor, project),
        **({"record": partial(load, record, sample.answers)} if sample.answers else {}),
        "difficulty": partial(difficulty, actor, project, models=sample.panel),
        "route": lambda: route(actor, project, project.queries.kept().count() - _UNROUTED),
    }
    for stage, start in stages.items():
        if not project.jobs.filter(stage=stage, state=JobState.DONE).exists():
            run_job(start)
    return project
