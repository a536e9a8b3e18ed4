from curation.inference.stage import AskingCommand
from curation.screen import ScreenStage


class Command(AskingCommand):
    stage = ScreenStage()
