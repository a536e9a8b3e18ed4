from benchwright.stages.command import StageCommand
from exports.adopt.stage import AdoptStage


class Command(StageCommand):
    stage = AdoptStage()
