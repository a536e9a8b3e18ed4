import json
from argparse import ArgumentParser
from typing import Any

from annotation.editing.actions import edit_query
from benchwright.accounts.actions import curator_named
from benchwright.command import ProductCommand, Result, positive
from benchwright.errors import NotFound
from benchwright.models import Project
from curation.models import Finding, Query
from curation.privacy.actions import dismiss_finding, view_original
from curation.queries import actions
from curation.queries.serializers import QuerySerializer

_EDITABLE = ("question", "category", "subcategory", "reference")


class Command(ProductCommand):
    help = "Drop, restore or edit queries, or see an original."

    def add_arguments(self, parser: ArgumentParser) -> None:
        drop, restore, edit, original, dismiss = verbs = self.add_verbs(
            parser,
            drop="take queries out of the funnel",
            restore="undo their drops, for good",
            edit="add a revision, which voids the verification",
            original="show what redaction replaced; the audit trail records it",
            dismiss="close a query's flags",
        )
        for verb in verbs:
            verb.add_argument("project", metavar="PROJECT")
        for verb in (drop, restore):
            verb.add_argument("ids", nargs="+", type=positive, metavar="ID")
        for verb in (edit, original, dismiss):
            verb.add_argument("id", type=positive, metavar="ID")
        drop.add_argument("--note", default="", help="why")
        edit.add_argument(
            "--as",
            dest="user",
            metavar="USER",
            help="the curator whose text it is, who then cannot verify it",
        )
        for field in _EDITABLE:
            edit.add_argument(f"--{field}", metavar="TEXT")

    def run(self, **options: Any) -> Result:
        project = self.project(options)
        if "ids" in options:
            return self._move(project, options)
        query = actions.find_query(project, options["id"])
        if options["verb"] == "original":
            original = view_original(self.actor, query)
            if not self.as_json:
                self.say(json.dumps(original, ensure_ascii=False, indent=2))
            return original
        if options["verb"] == "dismiss":
            self._dismiss(query)
        else:
            self._edit(query, options)
        return QuerySerializer(query).data

    def _move(self, project: Project, options: dict[str, Any]) -> Result:
        queries = actions.find_queries(project, options["ids"])
        if options["verb"] == "drop":
            verb, count = (
                "dropped",
                actions.drop_queries(self.actor, project, queries, options["note"]),
            )
        else:
            verb, count = "restored", actions.restore_queries(self.actor, project, queries)
        self.say(f"Queries {verb}: {count}.")
        return {verb: count}

    def _dismiss(self, query: Query) -> None:
        findings = Finding.objects.filter(query=query).open()
        if not findings:
            raise NotFound(f"Query {query.pk} has no open flag.")
        for finding in findings:
            dismiss_finding(self.actor, finding)
        self.say(f"Flags dismissed: {len(findings)}.")

    def _edit(self, query: Query, options: dict[str, Any]) -> None:
        given = {field: options[field] for field in _EDITABLE if options[field] is not None}
        if not given:
            self.wrong_call(f"Give at least one of --{', --'.join(_EDITABLE)}.")
        actor = curator_named(options["user"], query.project) if options["user"] else self.actor
        edit_query(actor, query, query.current.number, **given)
        self.say(f"Query {query.pk} is at revision {query.current.number}, stage {query.stage}.")
