from argparse import ArgumentParser
from typing import Any

from benchwright.accounts.actions import curator_named
from benchwright.command import ProductCommand, Result
from benchwright.text import opening
from exports.errata.actions import errata_of, open_erratum
from exports.errata.api import ErratumSerializer
from exports.releases.lineage import find_release


class Command(ProductCommand):
    help = "Report a fault in a released item, or list the reports."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add, _list = verbs = self.add_verbs(
            parser,
            add="open a task, whose fix goes into the next version",
            list="show each erratum, and where its fix is",
        )
        for verb in verbs:
            verb.add_argument("project", metavar="PROJECT")
        add.add_argument("release", metavar="VERSION")
        add.add_argument("id", metavar="QUESTION_ID")
        add.add_argument("text", metavar="TEXT", help="what is wrong")
        add.add_argument("--as", dest="user", metavar="USER", help="a curator")

    def run(self, **options: Any) -> Result:
        project = self.project(options)
        if options["verb"] == "add":
            actor = curator_named(options["user"], project) if options["user"] else self.actor
            release = find_release(project, options["release"])
            erratum = open_erratum(actor, release, options["id"], options["text"])
            self.say(f"Query {erratum.item.query_id} has a task to mend it.")
            return ErratumSerializer(erratum).data
        errata = ErratumSerializer(errata_of(project), many=True).data
        self.table(["Version", "Item", "Query", "Stage", "Mended in", "Fault"], map(_row, errata))
        return {"errata": errata}


def _row(erratum: Result) -> list[object]:
    stage = erratum["stage"]
    if erratum["unchanged"]:
        stage += ", unchanged"
    ids = [erratum["version"], erratum["question_id"], erratum["query"]]
    return [*ids, stage, _mended(erratum), opening(erratum["text"])]


def _mended(erratum: Result) -> str:
    if erratum["changed_in"]:
        return f"none; the change in {erratum['changed_in']} is not verified"
    return erratum["mended_in"] or ""
