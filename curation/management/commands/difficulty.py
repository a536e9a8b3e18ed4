from curation.difficulty.stage import DifficultyStage
from curation.inference.stage import AskingCommand


class Command(AskingCommand):
    stage = DifficultyStage()
