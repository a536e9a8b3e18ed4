from curation.draft import DraftStage
from curation.inference.stage import InferenceCommand


class Command(InferenceCommand):
    stage = DraftStage()
