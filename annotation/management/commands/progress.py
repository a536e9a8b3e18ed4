from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from annotation.team.progress import progress_of
from benchwright.command import ProductCommand, Result


class Command(ProductCommand):
    help = "Show the backlog, each person's work, and how far the verifiers agree."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")

    def run(self, **options: Any) -> Result:
        found = progress_of(self.project(options))
        self.say("Waiting: " + ", ".join(f"to {k} {n:,}" for k, n in found.backlog.items()) + ".")
        if found.stranded:
            self.warn(f"Open to no member: {found.stranded:,}. See `task list --only stranded`.")
        if found.seconds_left:
            days = found.seconds_left / 86400
            self.say(f"At {found.tasks_a_day:.1f} tasks a day, that is {days:.1f} days or more.")
        self.table(
            ["Name", "Written", "Accepted", "Verified", "Adjudicated", "Skipped", "Last 7 days"],
            [
                (
                    p.name,
                    p.written,
                    _share(p.acceptance),
                    p.verified,
                    p.adjudicated,
                    p.skipped,
                    p.last_week,
                )
                for p in found.people
            ],
        )
        agreement = found.agreement
        if agreement.references:
            alpha = (
                "" if agreement.alpha is None else f"; Krippendorff's alpha {agreement.alpha:.2f}"
            )
            same = _share(agreement.same)
            self.say(
                f"References with several verdicts: {agreement.references}; {same} agree{alpha}."
            )
        return asdict(found)


def _share(value: float | None) -> str:
    return "—" if value is None else f"{value:.0%}"
