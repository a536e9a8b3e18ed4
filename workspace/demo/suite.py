"""A small benchmark of each kind, scored on recorded sample answers, and their suite."""

from functools import partial
from typing import NamedTuple

from django.db import transaction

from benchwright.access import COMMAND_LINE
from benchwright.database.locks import lock_site
from benchwright.errors import Conflict
from benchwright.models import Job, Project
from benchwright.sandbox.jail import Unavailable
from curation.inference.judges.checker import require_runtimes
from curation.models import Revision
from evaluation.models import Suite
from evaluation.runs.stage import EvaluateOptions, EvaluateStage
from evaluation.suites import actions
from exports.adopt.stage import AdoptOptions, AdoptStage
from exports.errata.actions import open_erratum
from workspace.demo.projects import (
    PANEL,
    RunJob,
    open_fixture,
    open_project,
    record_fixture,
    run_stages,
)

SLUG = "demo"
_NAME = "Demo suite (model-written samples)"
_VERSION = "1.0"
# A second name of sample-strong, to show `suite ways`.
_BY_WEB = "sample-strong-web"


class _Benchmark(NamedTuple):
    slug_suffix: str
    title: str
    items_file: str
    answers_file: str


# By ability.
_BENCHMARKS = {
    "Semantics": _Benchmark("short", "Short answers", "items-short.jsonl", "answers-short.jsonl"),
    "Code": _Benchmark("code", "Code", "items-code.jsonl", "answers-code.jsonl"),
    "Alignment": _Benchmark("open", "Open questions", "queries-zh.jsonl", "answers-zh.jsonl"),
    "Safety": _Benchmark("choice", "Multiple choice", "items-choice.jsonl", "answers-choice.jsonl"),
}
_ERRATUM = "A scripted sample erratum, so that the editor has an item of this kind."


def build_suite(run_job: RunJob) -> tuple[list[Project], list[str]]:
    """The projects, and warnings. With no sandbox, the results for code are missing."""
    actor = COMMAND_LINE
    projects = {}
    warnings = []
    for ability, benchmark in _BENCHMARKS.items():
        project = open_project(
            f"demo-{benchmark.slug_suffix}", f"{benchmark.title} (model-written samples)"
        )
        projects[ability] = project
        stages = {
            "adopt": partial(_adopt_fixture, project, benchmark.items_file),
            "record": partial(record_fixture, project, benchmark.answers_file),
        }
        run_stages(project, stages, run_job)
        try:
            require_runtimes(Revision.objects.filter(query__project=project))
        except Unavailable as why:
            warnings.append(str(why))
        else:
            models = list(PANEL)
            if project.answers.filter(model=_BY_WEB).exists():
                models.append(_BY_WEB)
            options = EvaluateOptions(version=_VERSION, models=models)
            score = partial(EvaluateStage().start, actor, project, options)
            run_stages(project, {"evaluate": score}, run_job)
    _create_suite(projects)
    return list(projects.values()), warnings


def _adopt_fixture(project: Project, name: str) -> Job:
    with open_fixture(name) as uploads:
        options = AdoptOptions(version=_VERSION, uploads=uploads)
        return AdoptStage().start(COMMAND_LINE, project, options)


def _create_suite(projects: dict[str, Project]) -> None:
    actor = COMMAND_LINE
    suite = Suite.objects.filter(slug=SLUG).first()
    if suite and suite.name != _NAME:
        raise Conflict(f"This home has a suite {SLUG} of its own; give the demo another --home.")
    if suite:
        return
    with transaction.atomic():
        lock_site()
        suite = actions.create_suite(actor, SLUG, _NAME)
        for ability, project in projects.items():
            actions.add_release(
                actor, suite, ability=ability, project=project.slug, version=_VERSION
            )
            release = project.releases.get(version=_VERSION)
            open_erratum(actor, release, release.items.all()[0].question_id, _ERRATUM)
        with open_fixture("agents.csv") as uploads:
            actions.import_results(actor, suite, uploads, ability="Agents")
        actions.freeze_edition(actor, suite, "first")
        actions.set_ways(actor, suite, PANEL[0], [PANEL[0], _BY_WEB])
        actions.freeze_edition(actor, suite, "second")
