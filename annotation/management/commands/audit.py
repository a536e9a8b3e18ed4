from typing import Any

from annotation.audit.stage import AuditStage
from benchwright.command import Result
from curation.inference.stage import InferenceCommand
from curation.models.findings import LABELS


class Command(InferenceCommand):
    stage = AuditStage()

    def run(self, **options: Any) -> Result:
        result = super().run(**options)
        if counts := result.get("checks"):
            rows = ((name, count, LABELS[name]) for name, count in counts.items())
            self.table(["Check", "Queries", "Meaning"], rows)
            self.say(f"`benchwright findings {options['project']}` lists them.")
        return result
