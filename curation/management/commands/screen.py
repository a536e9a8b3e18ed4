from curation.asking.command import AskingCommand
from curation.screen.stage import ScreenStage


class Command(AskingCommand):
    stage = ScreenStage()
