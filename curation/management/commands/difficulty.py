from curation.asking.command import AskingCommand
from curation.difficulty.stage import DifficultyStage


class Command(AskingCommand):
    stage = DifficultyStage()
