from curation.difficulty.stage import DifficultyStage
from curation.inference.stage import InferenceCommand


class Command(InferenceCommand):
    stage = DifficultyStage()
