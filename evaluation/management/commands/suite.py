from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from benchwright.command import ProductCommand, Result, pick, positive
from benchwright.errors import Refused
from benchwright.stages.options import add_arguments
from benchwright.text import split_names
from curation.sources.options import FileOptions
from curation.sources.uploads import from_paths
from evaluation.leaderboard.display import two_places
from evaluation.models import Edition, Suite
from evaluation.suites import actions, documents
from evaluation.suites.access import find_edition, find_suite, visible_suites
from evaluation.suites.api import PartSerializer, SuiteSerializer, edition_details, suite_details
from evaluation.suites.caveats import change_notes, edition_notes, has_doubtful_change
from evaluation.suites.combining import Ability, AbilityRow


class Command(ProductCommand):
    help = "Report several benchmarks together, by ability."

    def add_arguments(self, parser: ArgumentParser) -> None:
        _list, *verbs = self.add_verbs(
            parser,
            list="name the suites",
            create="start a suite",
            add="add a release to an ability",
            **{"import": "add AgentBench's table of results as an ability"},
            remove="take a part out",
            ways="have a model count with its best score among several names",
            show="show the report as it stands, or an edition",
            freeze="make an edition, which never changes",
            export="write an edition as one HTML or CSV file",
            delete="delete a suite that has no edition",
        )
        create, add, results, remove, ways, show, freeze, export, _delete = verbs
        for verb in verbs:
            verb.add_argument("suite", metavar="SUITE")
        create.add_argument("--name", default="", metavar="TITLE")
        for verb in (add, results):
            verb.add_argument("ability", metavar="ABILITY")
        add.add_argument("project", metavar="PROJECT")
        add.add_argument("release", metavar="VERSION")
        add.add_argument("--judge", default="", metavar="J", help="default: as `leaderboard`")
        add.add_argument("--board", type=int, metavar="ID", help="default: as `leaderboard`")
        add_arguments(results, FileOptions)
        remove.add_argument("id", type=positive, metavar="PART", help="its id, from `show`")
        ways.add_argument("model", metavar="MODEL")
        ways.add_argument(
            "names", nargs="?", type=split_names, default=[], metavar="A,B", help="none undoes it"
        )
        show.add_argument("edition", nargs="?", metavar="EDITION")
        for verb in (freeze, export):
            verb.add_argument("edition", metavar="EDITION")
        export.add_argument("--out", required=True, type=Path, metavar="FILE", help=".html or .csv")

    def run(self, **options: Any) -> Result:
        actor = self.actor
        verb = options["verb"]
        if verb == "list":
            suites = visible_suites(actor)
            self.table(["Suite", "Title"], ((each.slug, each.name) for each in suites))
            return {"suites": SuiteSerializer(suites, many=True).data}
        if verb == "create":
            suite = actions.create_suite(actor, options["suite"], options["name"])
            self.say(f"Created {suite.slug}. `suite add` and `suite import` fill it.")
            return SuiteSerializer(suite).data
        suite = find_suite(actor, options["suite"])
        if verb == "freeze":
            edition = actions.freeze_edition(actor, suite, options["edition"])
            self.say(f"Edition {edition.version}, sha256 {edition.sha256}.")
            return self._show(edition_details(edition))
        if options.get("edition") is not None:
            edition = find_edition(actor, suite, options["edition"])
            if verb == "export":
                return self._export(edition, options["out"])
            return self._show(edition_details(edition))
        if verb == "show":
            return self._show(suite_details(actor, suite))
        return self._change(suite, options)

    def _change(self, suite: Suite, options: dict[str, Any]) -> Result:
        actor = self.actor
        verb = options["verb"]
        if verb in ("add", "import"):
            if verb == "add":
                how = pick(options, "ability", "project", "judge", "board")
                part = actions.add_release(actor, suite, version=options["release"], **how)
            else:
                with from_paths(options["uploads"]) as uploads:
                    how = pick(options, "ability", "encoding")
                    part, warnings = actions.import_results(actor, suite, uploads, **how)
                for warning in warnings:
                    self.warn(warning)
            self.say(f"Part {part.pk}: {part.title}, in {part.ability}.")
            return PartSerializer(part).data
        if verb == "ways":
            actions.set_ways(actor, suite, options["model"], options["names"])
        elif verb == "remove":
            actions.remove_part(actor, suite, options["id"])
        else:
            actions.delete_suite(actor, suite)
        self.say("Done.")
        return SuiteSerializer(suite).data

    def _show(self, found: Result) -> Result:
        report = found["report"]
        columns = [
            {row["model"]: _score_text(row, ability) for row in ability["models"]}
            for ability in report["abilities"]
        ]
        rows = ([model, *(column[model] for column in columns)] for model in report["models"])
        self.table(["Model", *(ability["name"] for ability in report["abilities"])], rows)
        self.say("T is the tier, * the better of several ways, and ? a score that lacks too much.")
        if report["since"]:
            self.say(f"In brackets is the change since {report['since']}; ! marks a caveat.")
        for ability in report["abilities"]:
            for note in change_notes(ability):
                self.warn(f"{ability['name']}: {note}")
            for part in ability["parts"]:
                for warning in part["warnings"]:
                    self.warn(f"{ability['name']}, {part['title']}: {warning}")
        for note in found.get("notes", []):
            self.warn(note)
        if parts := found.get("parts"):
            self.table(
                ["Part", "Ability", "Benchmark"],
                ([part["id"], part["ability"], part["title"]] for part in parts),
            )
        return found

    def _export(self, edition: Edition, out: Path) -> Result:
        format = out.suffix.lower().removeprefix(".")
        if format not in documents.FORMATS:
            self.wrong_call("--out must end in .html or .csv.")
        try:
            out.write_text(documents.as_text(edition, format), "utf-8", newline="")
        except OSError as error:
            raise Refused(f"Cannot write {out}: {error.strerror}.") from error
        for note in edition_notes(edition):
            self.warn(note)
        self.say(f"Wrote {out}.")
        return {"files": [str(out)]}


def _score_text(row: AbilityRow, ability: Ability) -> str:
    if row["overall"] is None:
        return "missing"
    text = two_places(row["overall"])
    if row["best"]:
        text += "*"
    if not row["complete"]:
        text += "?"
    if row["tier"]:
        text += f" T{row['tier']}"
    coverage = row.get("coverage") or 0
    if not row["complete"] and 0 < coverage < 1:
        text += f" on {coverage:.0%}"
    if row["change"] is not None:
        caveat = "!" if has_doubtful_change(row, ability) else ""
        text += f" ({row['change']:+.2f}{caveat})"
    return text
