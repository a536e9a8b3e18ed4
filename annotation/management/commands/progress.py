from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from annotation.controls.scores import Rate
from annotation.team.progress import MemberWork, progress_of
from benchwright.command import ProductCommand, Result


class Command(ProductCommand):
    help = "Show the backlog, each person's work, and how far the verifiers agree."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")

    def run(self, **options: Any) -> Result:
        progress = progress_of(self.project(options))
        waiting = ", ".join(f"to {kind} {count:,}" for kind, count in progress.backlog.items())
        self.say(f"Waiting: {waiting}.")
        if progress.stranded:
            self.warn(f"Open to no member: {progress.stranded:,}. See `task list --only stranded`.")
        if progress.seconds_left:
            days = progress.seconds_left / 86400
            self.say(f"At {progress.tasks_a_day:.1f} tasks a day, that is {days:.1f} days or more.")
        self.table(
            ["Name", "Written", "Accepted", "Verified", "Adjudicated", "Skipped", "Last 7 days"],
            [
                (
                    person.name,
                    person.written,
                    _share(person.acceptance),
                    person.verified,
                    person.adjudicated,
                    person.skipped,
                    person.last_week,
                )
                for person in progress.people
            ],
        )
        verifiers = [
            person for person in progress.people if person.verified or person.controls.caught.total
        ]
        if verifiers:
            headings = ["Name", "Flaws caught", "Right ones turned down", "Seconds", "Words"]
            self.table(headings, map(_care, verifiers))
        for person in progress.people:
            for concern in person.concerns:
                self.warn(f"{concern} `member reverify` reopens their items.")
        agreement = progress.agreement
        if agreement.references:
            alpha = ""
            if agreement.alpha is not None:
                alpha = f"; Krippendorff's alpha {agreement.alpha:.2f}"
            same = _share(agreement.same)
            self.say(
                f"References with several verdicts: {agreement.references}; {same} agree{alpha}."
            )
        return asdict(progress)


def _care(person: MemberWork) -> tuple[object, ...]:
    rates = map(_rate, (person.controls.caught, person.controls.false_rejections))
    pace = (person.pace.seconds, person.pace.words) if person.pace.verdicts else ("—", "—")
    return person.name, *rates, *pace


def _rate(rate: Rate) -> str:
    return f"{rate.count}/{rate.total} ({rate.low:.0%} to {rate.high:.0%})" if rate.total else "—"


def _share(value: float | None) -> str:
    return "—" if value is None else f"{value:.0%}"
