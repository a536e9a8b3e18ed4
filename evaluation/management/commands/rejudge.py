from curation.inference.stage import InferenceCommand
from evaluation.judges.rejudging import RejudgeStage


class Command(InferenceCommand):
    stage = RejudgeStage()
