from benchwright.stages.command import StageCommand
from curation.record.stage import RecordStage


class Command(StageCommand):
    stage = RecordStage()
