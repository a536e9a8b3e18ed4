from argparse import ArgumentParser
from typing import Any

from benchwright.command import ProductCommand, Result
from benchwright.models import Project
from benchwright.projects.actions import edit_project
from benchwright.projects.api import ProjectSerializer


class Command(ProductCommand):
    help = "List, rename, archive or restore projects."

    def add_arguments(self, parser: ArgumentParser) -> None:
        _listing, rename, archive, restore = self.add_verbs(
            parser,
            list="show all projects",
            rename="change the title on its pages; the short name stays",
            archive="keep it as it is, and out of the way",
            restore="let people change it again",
        )
        for verb in (rename, archive, restore):
            verb.add_argument("project", metavar="PROJECT")
        rename.add_argument("name", metavar="TITLE")

    def run(self, **options: Any) -> Result:
        verb = options["verb"]
        if verb == "list":
            projects = list(Project.objects.all())
            self._show(projects)
            return {"projects": [ProjectSerializer(project).data for project in projects]}
        project = self.project(options)
        if verb == "rename":
            edit_project(self.actor, project, name=options["name"])
        else:
            edit_project(self.actor, project, archived=verb == "archive")
        self._show([project])
        return ProjectSerializer(project).data

    def _show(self, projects: list[Project]) -> None:
        rows = [(each.slug, each.name, "archived" if each.archived_at else "") for each in projects]
        self.table(["Project", "Title", ""], rows)
