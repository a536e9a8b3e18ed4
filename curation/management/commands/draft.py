from curation.draft import DraftStage
from curation.inference.stage import AskingCommand


class Command(AskingCommand):
    stage = DraftStage()
