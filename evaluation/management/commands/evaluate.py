from curation.inference.stage import AskingCommand
from evaluation.runs.stage import EvaluateStage


class Command(AskingCommand):
    stage = EvaluateStage()
