from argparse import ArgumentParser
from typing import Any

from benchwright.command import ProductCommand, Result
from curation.funnel import funnel_of
from workspace.advice import next_step
from workspace.api import status_of
from workspace.steps import steps_of


class Command(ProductCommand):
    help = "Show the funnel."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")

    def run(self, **options: Any) -> Result:
        project = self.project(options)
        funnel = funnel_of(project)
        rows = [
            (
                step.label,
                f"{step.count:,}",
                ", ".join(f"{part.label}: {part.count:,}" for part in step.parts),
            )
            for step in steps_of(project, funnel)
        ]
        self.table(["Step", "Count", "Got no further"], rows)
        if funnel.written:
            self.say(f"Of the added, members wrote {funnel.written:,}; the rest are from logs.")
        if not self.as_json:
            advice = next_step(self.actor, project, funnel)
            self.say(f"Next: {advice.text} `benchwright {advice.command or 'serve'}`")
        return status_of(project, funnel)
