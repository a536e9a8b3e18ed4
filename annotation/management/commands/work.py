from argparse import ArgumentParser
from typing import Any

from annotation.editing.arguments import add_dismiss_argument, add_item_arguments, item_fields
from annotation.models import Policy, Task, TaskKind, Verdict
from annotation.models.tasks import VERDICTS
from annotation.tasks import queue, submitting
from annotation.tasks.context import TaskContext
from annotation.tasks.control_tasks import has_run_out_of_practice
from annotation.tasks.eligibility import membership_of
from annotation.tasks.feedback import feedback_for
from annotation.tasks.own_answers import give_own_answer
from annotation.tasks.serializers import (
    FeedbackSerializer,
    ReceiptSerializer,
    TaskContextSerializer,
)
from benchwright.access import Actor
from benchwright.accounts.actions import find_user
from benchwright.command import ProductCommand, Result, numbers, positive
from benchwright.errors import NotFound
from benchwright.items.criteria import as_line
from benchwright.models import EntryPoint, Project
from benchwright.text import opening


class Command(ProductCommand):
    help = "Take and finish tasks in a member's name."

    def add_arguments(self, parser: ArgumentParser) -> None:
        take, _feedback, *on_a_task = verbs = self.add_verbs(
            parser,
            next="take a task, or show the one that they hold",
            feedback="show their references that were sent back or dropped, and why",
            write="submit a reference",
            answer="give a verifier's own answer, and see the reference",
            verdict="accept, revise or reject",
            skip="give the task back",
            report="tell a curator that the question cannot be answered",
        )
        write, answer, verdict, skip, report = on_a_task
        for verb in verbs:
            verb.add_argument("project", metavar="PROJECT")
            verb.add_argument("--as", dest="user", required=True, metavar="USER")
        for verb in on_a_task:
            verb.add_argument("id", type=positive, metavar="TASK")
        take.add_argument("--kind", choices=TaskKind.values, default="")
        take.add_argument("--revisit", action="store_true", help="offer a skipped one too")
        add_item_arguments(write)
        write.add_argument("--started-from", default="", help="draft, model:NAME or revision:N")
        answer.add_argument("answer", metavar="TEXT")
        verdict.add_argument("verdict", choices=[value for value, _label in VERDICTS])
        verdict.add_argument("--comment", default="")
        verdict.add_argument(
            "--questioned", type=numbers, default=[], metavar="1,3", help="criteria not accepted"
        )
        verdict.add_argument(
            "--revision", type=positive, metavar="N", help="the one that an adjudicator accepts"
        )
        for verb in (write, verdict):
            add_dismiss_argument(verb)
        for verb in (skip, report):
            verb.add_argument("--reason", default="", required=verb is report)

    def run(self, **options: Any) -> Result:
        project = self.project(options)
        actor = Actor(find_user(options["user"]), EntryPoint.COMMAND)
        if options["verb"] == "next":
            return self._next(actor, project, options)
        if options["verb"] == "feedback":
            return self._feedback(actor, project)
        task = Task.with_controls.filter(project=project, pk=options["id"]).first()
        if task is None:
            raise NotFound(f"This project has no task {options['id']}.")
        if options["verb"] == "answer":
            give_own_answer(actor, task, options["answer"])
            return self._show(TaskContext(actor, task))
        _finish(actor, task, options)
        receipt = ReceiptSerializer(task).data
        self.say(f"Task {task.pk} is {task.state}.")
        if receipt["lesson"]:
            self.say(receipt["lesson"])
        if receipt["flags"] and options["verb"] == "write":
            self.warn(f"The checks found: {', '.join(receipt['flags'])}.")
        return receipt

    def _next(self, actor: Actor, project: Project, options: dict[str, Any]) -> Result:
        task = queue.next_task(actor, project, options["kind"], revisit=options["revisit"])
        if task:
            return self._show(TaskContext(actor, task))
        if has_run_out_of_practice(Policy.of(project), membership_of(actor, project)):
            self.warn("They are a newcomer who has not passed, and no control is left for them.")
        counts = vars(queue.backlog_of(actor, project, options["kind"]))
        reasons = ", ".join(
            f"{reason.replace('_', ' ')} {count}" for reason, count in counts.items() if count
        )
        self.say(f"No task is open to them. Waiting: {reasons or 'none'}.")
        return {"id": None, "queue": counts}

    def _feedback(self, actor: Actor, project: Project) -> Result:
        found = feedback_for(actor, project)
        for task in found.sent_back:
            self.say(f"Sent back, as task {task.task}: {opening(task.question)}")
            for comment in task.comments:
                self.say(f"  {comment}")
        for drop in found.dropped:
            self.say(f"Dropped ({drop.reason}), query {drop.query}: {opening(drop.question)}")
            for comment in filter(None, [drop.note, *drop.comments]):
                self.say(f"  {comment}")
        if not (found.sent_back or found.dropped):
            self.say("None of their references is sent back or dropped.")
        return FeedbackSerializer(found).data

    def _show(self, context: TaskContext) -> Result:
        shown = TaskContextSerializer(context).data
        self.say(f"Task {shown['id']}, to {shown['kind']}:")
        for key, value in context.metadata.items():
            self.say(f"{key}: {value}")
        history = context.visible_content.history
        for message in history:
            self.say(f"[{message['role']}] {message['content']}")
        self.say(f"{'[the question] ' if history else ''}{context.visible_content.shown}")
        for name in ("reference", "comment"):
            if shown[name]:
                self.say(f"{name.title()}: {shown[name]}")
        if not context.reference_hidden:
            for name, value in context.visible_content.payload.items():
                self.say(f"{name}: {value}")
        for number, criterion in enumerate(context.visible_content.criteria, 1):
            label = "Drafted criterion" if shown["criteria_drafted"] else "Criterion"
            self.say(f"{label} {number}: {as_line(criterion)}")
        for text in shown["questioned"]:
            self.say(f"Questioned: {text}")
        for citation in context.citations:
            self.say(f"Evidence: {citation.quote} {citation.url}")
        for alert in shown["checks"]:
            self.say(f"Check: {alert['message']} ({alert['name']})")
        if context.reference_hidden:
            self.say("`work answer` shows the reference.")
        return shown


def _finish(actor: Actor, task: Task, options: dict[str, Any]) -> None:
    verb = options["verb"]
    dismiss = dict(options.get("dismiss", []))
    if verb == "write":
        given = {"started_from": options["started_from"], **item_fields(options)}
        submitting.submit_reference(actor, task, dismiss=dismiss, **given)
    elif verb == "verdict":
        verdict = Verdict(options["verdict"])
        comment = options["comment"]
        submitting.submit_verdict(
            actor, task, verdict, comment, dismiss, options["revision"], options["questioned"]
        )
    elif verb == "skip":
        queue.skip_task(actor, task, options["reason"])
    else:
        submitting.report_task(actor, task, options["reason"])
