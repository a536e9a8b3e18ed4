from argparse import ArgumentParser
from typing import Any

from annotation.models import TaskKind, TaskState
from annotation.routing import assigning
from annotation.routing.api import ListedTaskSerializer, with_relations
from annotation.routing.filters import TaskFilter, tasks_of
from benchwright.accounts.actions import find_user
from benchwright.command import ProductCommand, Result, pick, positive
from benchwright.models import Project
from benchwright.text import opening
from benchwright.ui.pages import cleaned


class Command(ProductCommand):
    help = "List, reassign or reorder tasks."

    def add_arguments(self, parser: ArgumentParser) -> None:
        show, assign, release, first = verbs = self.add_verbs(
            parser,
            list="show tasks, in the order in which they are handed out",
            assign="reserve tasks for one member, for three days",
            release="open tasks to everyone",
            first="move tasks to the head of the queue",
        )
        for verb in verbs:
            verb.add_argument("project", metavar="PROJECT")
        for verb in (assign, release, first):
            verb.add_argument("ids", nargs="+", type=positive, metavar="TASK")
        assign.add_argument("--to", required=True, metavar="USER")
        show.add_argument("--kind", choices=TaskKind.values)
        show.add_argument("--state", choices=TaskState.values, default=TaskState.OPEN.value)
        show.add_argument("--only", choices=["held", "skipped", "stranded"])
        show.add_argument("--holder", metavar="USER")
        show.add_argument("--category", metavar="NAME")
        show.add_argument("--search", dest="q", metavar="WORDS")
        show.add_argument("--limit", type=positive, default=50, metavar="N", help="default: 50")

    def run(self, **options: Any) -> Result:
        project = self.project(options)
        if options["verb"] == "list":
            return self._list(project, options)
        if options["verb"] == "first":
            count = assigning.put_first(self.actor, project, options["ids"])
        else:
            user = find_user(options["to"]) if options["verb"] == "assign" else None
            count = assigning.assign_tasks(self.actor, project, options["ids"], user)
        self.say(f"Tasks changed: {count}.")
        return {"tasks": count}

    def _list(self, project: Project, options: dict[str, Any]) -> Result:
        found = TaskFilter(
            pick(options, *TaskFilter.base_filters), tasks_of(self.actor, project), project=project
        )
        cleaned(found.form)
        shown = with_relations(found.qs.order_by("-priority", "pk"))[: options["limit"]]
        tasks = ListedTaskSerializer(shown, many=True).data
        count = found.qs.count()
        rows = [
            (
                task["id"],
                task["kind"],
                task["query"],
                task["holder"] or "",
                opening(task["question"]),
            )
            for task in tasks
        ]
        self.table(["Task", "Kind", "Query", "Holder", "Question"], rows)
        self.say(f"Shown: {len(tasks):,} of {count:,}.")
        return {"count": count, "tasks": tasks}
