from curation.inference.stage import InferenceCommand
from curation.screen import ScreenStage


class Command(InferenceCommand):
    stage = ScreenStage()
