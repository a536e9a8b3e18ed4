from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from annotation.library import actions
from annotation.library.api import MOST_PASSAGES, DocumentSerializer, PassagesSerializer
from benchwright.command import Result, positive
from benchwright.jobs.terminal import JobCommand
from benchwright.models import Project
from curation.sources.uploads import from_paths


class Command(JobCommand):
    help = "Add, list, search or remove the sources that references can quote."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add, _list, search, remove = verbs = self.add_verbs(
            parser,
            add="add documents, or replace those of the same name",
            list="show the documents",
            search="show the passages that bear on a text",
            remove="take a document out, and flag the references that quote it",
        )
        for verb in verbs:
            verb.add_argument("project", metavar="PROJECT")
        formats = "text, Markdown, HTML, PDF, docx, or rows with a title and a text"
        add.add_argument("files", nargs="+", metavar="FILE", help=formats)
        search.add_argument("text", metavar="TEXT")
        search.add_argument("--limit", type=positive, default=5, metavar="N", help="default: 5")
        remove.add_argument("name", metavar="DOCUMENT")

    def run(self, **options: Any) -> Result:
        project = self.project(options)
        if options["verb"] == "add":
            return self._add(project, options["files"])
        if options["verb"] == "search":
            return self._search(project, options["text"], min(options["limit"], MOST_PASSAGES))
        if options["verb"] == "remove":
            document = actions.find_document(project, options["name"])
            flagged = actions.remove_document(self.actor, document)
            self.say(f"Removed. References that quote it: {len(flagged):,}.")
            return {"flagged": flagged}
        documents = project.documents.defer("text")
        rows = [(each.name, each.version, each.characters) for each in documents]
        if rows:
            self.table(["Document", "Version", "Characters"], rows)
        else:
            self.say("The library is empty. `library add` adds to it.")
        return {"documents": DocumentSerializer(documents, many=True).data}

    def _add(self, project: Project, paths: list[str]) -> Result:
        with from_paths(paths) as uploads:
            added = actions.add_documents(self.actor, project, uploads)
        self.say(
            f"Added {added.added:,}, replaced {added.replaced:,}, unchanged {added.unchanged:,}."
        )
        for warning in added.warnings:
            self.warn(warning)
        if added.flagged:
            self.warn(
                f"References with a quote that is gone: {len(added.flagged):,}. See `findings`."
            )
        job = self.run_job(lambda: actions.start_embedding(self.actor, project))
        return {**asdict(added), "warnings": added.warnings + job["warnings"]}

    def _search(self, project: Project, text: str, limit: int) -> Result:
        from annotation.library.searching import search_library

        passages = search_library(self.actor, project, text, limit)
        for passage in passages:
            self.say(f"{passage.url}\n{passage.quote}\n")
        if not passages:
            is_empty = not project.documents.exists()
            self.say("The library is empty." if is_empty else "No passage bears on this.")
        return PassagesSerializer({"passages": passages}).data
