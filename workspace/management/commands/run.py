from benchwright.stages.command import StageCommand
from workspace.run import RunStage


class Command(StageCommand):
    stage = RunStage()
