from curation.asking.command import AskingCommand
from curation.draft.stage import DraftStage


class Command(AskingCommand):
    stage = DraftStage()
