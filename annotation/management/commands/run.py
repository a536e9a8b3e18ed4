from annotation.routing.run import RunStage
from benchwright.stages.command import StageCommand


class Command(StageCommand):
    stage = RunStage()
