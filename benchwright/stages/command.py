"""The command of a stage."""

from argparse import ArgumentParser
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

from benchwright.command import Result
from benchwright.jobs.terminal import JobCommand
from benchwright.stages.base import BaseStage
from benchwright.stages.options import add_arguments, options_from_arguments


def add_stage_arguments(parser: ArgumentParser, stage: BaseStage[Any]) -> None:
    parser.add_argument("project", metavar="PROJECT")
    add_arguments(parser, stage.options_class)
    if stage.dry_run_help:
        parser.add_argument("--dry-run", action="store_true", help=stage.dry_run_help)


class StageCommand(JobCommand):
    """Subclasses name a `stage`. They extend `run` to print more than the job's summary."""

    stage: BaseStage[Any]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.help = self.help or self.stage.help

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_stage_arguments(parser, self.stage)

    def run(self, **options: Any) -> Result:
        return self.run_stage(self.stage, options)

    def run_stage(self, stage: BaseStage[Any], arguments: Mapping[str, Any]) -> Result:
        project = self.project(arguments)
        with ExitStack() as stack:
            options = options_from_arguments(stage.options_class, arguments, stack)
            if arguments.get("dry_run"):
                return stage.dry_run(self.actor, project, options)
            return self.run_job(lambda: stage.start(self.actor, project, options))
