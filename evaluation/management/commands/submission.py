from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction
from typing import Any

from benchwright.access import Actor
from benchwright.accounts.actions import find_user
from benchwright.command import Result, pick, positive
from benchwright.jobs.terminal import JobCommand
from benchwright.models import EntryPoint, Project
from benchwright.stages.options import add_arguments
from curation.sources.options import FileOptions
from curation.sources.uploads import from_paths
from evaluation.leaderboard.display import category_label, interval_of, two_places
from evaluation.submissions import actions
from evaluation.submissions.reports import report, summary

_COLUMNS = ("id", "model", "version", "user", "state")


class Command(JobCommand):
    help = "Score a file of answers, or set the rules for members' files."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add, _list, show, rules = verbs = self.add_verbs(
            parser,
            add="score a file with question_id, model_id and answer",
            list="show each submission's state",
            show="show a submission's report",
            rules="show or change the rules",
        )
        for verb in verbs:
            verb.add_argument("project", metavar="PROJECT")
        add.add_argument("release", metavar="VERSION")
        add_arguments(add, FileOptions)
        add.add_argument("--model", default="", metavar="NAME", help="default: the file's model_id")
        add.add_argument("--as", dest="user", metavar="USER", help="a member, whose limit applies")
        show.add_argument("id", type=positive, metavar="ID")
        rules.add_argument("--judge", default=SUPPRESS, metavar="J")
        rules.add_argument(
            "--daily-limit", type=_count, default=SUPPRESS, metavar="N", help="0 closes submissions"
        )
        rules.add_argument(
            "--budget", type=_amount, default=SUPPRESS, metavar="AMOUNT", help="for each; or none"
        )
        rules.add_argument("--hide-references", action=BooleanOptionalAction, default=SUPPRESS)

    def run(self, **options: Any) -> Result:
        project = self.project(options)
        if options["verb"] == "rules":
            changes = {name: options[name] for name in actions.RULES if name in options}
            rules = pick(vars(actions.set_rules(self.actor, project, **changes)), *actions.RULES)
            self.settings_table(rules)
            return rules
        if options["verb"] == "list":
            submissions = actions.submissions_for(self.actor, project)
            rows = [summary(self.actor, submission) for submission in submissions]
            lines = ([row.get(column) or "" for column in _COLUMNS] for row in rows)
            self.table([column.capitalize() for column in _COLUMNS], lines)
            return {"submissions": rows}
        if options["verb"] == "show":
            return self._report(self.actor, project, options["id"])
        actor = self.actor
        if options["user"]:
            actor = Actor(find_user(options["user"]), EntryPoint.COMMAND)
        how = {"version": options["release"], **pick(options, "model", "encoding")}
        with from_paths(options["uploads"]) as uploads:
            submission = actions.submit(actor, project, uploads, **how)
        job = submission.job
        assert job
        self.run_job(lambda: job)
        return self._report(actor, project, submission.pk)

    def _report(self, actor: Actor, project: Project, id: int) -> Result:
        found = report(actor, actions.find_submission(actor, project, id))
        if scores := found["scores"]:
            overall = f"{two_places(scores['overall'])} ({interval_of(scores)})"
            self.say(f"Submission {id}, {found['model']}: {overall}.")
            if scores["failed"]:
                answered = two_places(scores["overall_answered"])
                self.say(f"Failed: {scores['failed']}. Without failures: {answered}.")
            categories = scores["categories"].items()
            rows = ((category_label(name), two_places(score)) for name, score in categories)
            self.table(["Category", "Score"], rows)
        else:
            self.say(found["message"])
        return found


def _count(value: str) -> int:
    return 0 if value == "0" else positive(value)


def _amount(value: str) -> float | None:
    return None if value == "none" else float(value)
