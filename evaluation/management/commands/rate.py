from argparse import ArgumentParser
from typing import Any

from benchwright.access import Actor
from benchwright.accounts.actions import find_user
from benchwright.command import ProductCommand, Result, numbers, pick, positive
from benchwright.items.criteria import as_line
from benchwright.models import EntryPoint, Project
from benchwright.text import split_names
from evaluation.rating import sampling, tasks


class Command(ProductCommand):
    help = "Have people score a sample of answers, blind."

    def add_arguments(self, parser: ArgumentParser) -> None:
        sample, _status, _close, next_, score, skip = verbs = self.add_verbs(
            parser,
            sample="open tasks for the answers to some of a release's questions",
            status="count the open and the rated tasks",
            close="take back the tasks that are not rated",
            next="take a task",
            score="give a task's score, or correct it",
            skip="leave a task to others",
        )
        for verb in verbs:
            verb.add_argument("project", metavar="PROJECT")
        sample.add_argument("release", metavar="VERSION")
        sample.add_argument(
            "--questions", type=positive, default=sampling.DEFAULT_QUESTIONS, metavar="N"
        )
        sample.add_argument(
            "--models", type=split_names, default=[], metavar="A,B", help="default: all"
        )
        sample.add_argument(
            "--people", type=positive, default=1, metavar="N", help="for each answer"
        )
        for verb in (score, skip):
            verb.add_argument("id", type=positive, metavar="TASK")
        score.add_argument("score", nargs="?", type=int, metavar="SCORE", help="from 1 to 10")
        score.add_argument(
            "--met", type=numbers, metavar="1,3", help="in its place, the criteria that are met"
        )
        score.add_argument("--comment", default="", metavar="TEXT")
        for verb in (next_, score, skip):
            verb.add_argument("--as", dest="user", required=True, metavar="USER")

    def run(self, **options: Any) -> Result:
        project = self.project(options)
        if "user" in options:
            return self._work(
                Actor(find_user(options["user"]), EntryPoint.COMMAND), project, options
            )
        counts: Result = {}
        if options["verb"] == "sample":
            how = pick(options, "questions", "models", "people")
            counts = sampling.sample_answers(self.actor, project, version=options["release"], **how)
            self.say(
                "Questions {questions}, answers {answers}, new tasks {tasks}.".format_map(counts)
            )
        elif options["verb"] == "close":
            counts = {"closed": sampling.close_tasks(self.actor, project)}
        counts = {**counts, **sampling.progress_of(project)}
        self.say("Rating tasks: open {open}, rated {rated}.".format_map(counts))
        return counts

    def _work(self, actor: Actor, project: Project, options: dict[str, Any]) -> Result:
        if options["verb"] == "skip":
            tasks.skip(actor, project, options["id"])
            self.say("Skipped.")
            return {"id": options["id"]}
        if options["verb"] == "score":
            rated = tasks.rate(actor, project, **pick(options, "id", "score", "comment", "met"))
            self.say("Rated.")
            return tasks.shown_in(actor, rated)
        task = tasks.next_task(actor, project)
        if task is None:
            self.say("There is nothing to rate.")
            return {"id": None}
        shown: Result = tasks.shown_in(actor, task)
        for message in shown["history"]:
            self.say(f"[{message['role']}] {message['content']}")
        for name in ("id", "question", "reference", "answer"):
            self.say(f"{name.capitalize()}: {shown[name] or 'none is shown'}")
        for number, criterion in enumerate(shown["criteria"], 1):
            self.say(f"Criterion {number}: {as_line(criterion)}")
        return shown
