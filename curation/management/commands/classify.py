from typing import Any

from benchwright.command import Result
from benchwright.stages.command import StageCommand
from curation.classify.stage import ClassifyStage


class Command(StageCommand):
    stage = ClassifyStage()

    def run(self, **options: Any) -> Result:
        result = super().run(**options)
        if result["tested"]:
            self.say(f"Five-fold accuracy: {result['accuracy']:.0%}, on {result['tested']} labels.")
        return result
