from typing import Any

from benchwright.command import Result
from benchwright.stages.command import StageCommand
from curation.management.commands.difficulty import basis_lines
from workspace.run import RunStage


class Command(StageCommand):
    stage = RunStage()

    def run(self, **options: Any) -> Result:
        result = super().run(**options)
        for line in basis_lines(result.get("difficulty", {})):
            self.say(line)
        return result
