from curation.asking.command import AskingCommand
from evaluation.runs.stage import EvaluateStage


class Command(AskingCommand):
    stage = EvaluateStage()
