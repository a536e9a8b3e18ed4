from curation.inference.stage import InferenceCommand
from evaluation.runs.stage import EvaluateStage


class Command(InferenceCommand):
    stage = EvaluateStage()
