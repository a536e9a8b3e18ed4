from argparse import ArgumentParser
from typing import Any

from benchwright.command import ProductCommand, Result, pick
from benchwright.errors import Refused
from benchwright.items.criteria import as_line
from benchwright.text import opening
from evaluation.leaderboard import downloads
from evaluation.leaderboard.accuracy import accuracy_tables
from evaluation.leaderboard.answers import ReplyFacts, find_results, replies_for
from evaluation.leaderboard.comparing import compare_models
from evaluation.leaderboard.display import (
    answer_days,
    category_label,
    interval_of,
    rank_of,
    two_places,
)
from evaluation.leaderboard.health import SYMPTOMS, health
from evaluation.leaderboard.ranking import build_leaderboard
from evaluation.leaderboard.slicing import TRAFFIC
from evaluation.leaderboard.tables import find_table
from exports.formats.item import SPLITS
from exports.releases.lineage import find_release

_LISTED = 20


class Command(ProductCommand):
    help = "Show the models' scores on a release."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("release", metavar="VERSION")
        parser.add_argument("--judge", metavar="J", help="default: builtin, or the newest")
        parser.add_argument("--split", choices=SPLITS)
        parser.add_argument(
            "--board",
            type=int,
            metavar="ID",
            help="an older table of the judge; 0 is what was recorded",
        )
        parser.add_argument("--by", default="", metavar="KEY", help="of the released metadata")
        parser.add_argument("--weight", default="", choices=[TRAFFIC], help="by what users ask")
        view = parser.add_mutually_exclusive_group()
        view.add_argument("--format", choices=list(downloads.FORMATS), help="print it as a file")
        view.add_argument("--compare", nargs=2, metavar=("A", "B"), help="question by question")
        view.add_argument("--health", action="store_true", help="the items that tell nothing")
        view.add_argument("--answers", metavar="MODEL", help="with critiques, the lowest first")

    def run(self, **options: Any) -> Result | None:
        release = find_release(self.project(options), options["release"])
        table = find_table(
            self.actor, release, options["judge"], options["split"], options["board"]
        )
        is_other_view = options["compare"] or options["health"] or options["answers"]
        if is_other_view and (options["by"] or options["weight"]):
            raise Refused("--by and --weight apply only to the table of scores.")
        if options["compare"]:
            return self._compare(compare_models(table, *options["compare"]))
        if options["health"]:
            return self._health(health(table))
        if options["answers"]:
            replies = replies_for(table, find_results(table, options["answers"]))
            return self._answers([reply.facts for reply in replies])
        leaderboard = build_leaderboard(table, for_curator=True, **pick(options, "by", "weight"))
        for warning in [*leaderboard["warnings"], *leaderboard["notes"]]:
            self.warn(warning)
        if options["format"] and not self.as_json:
            self.stdout.write(
                downloads.as_text(leaderboard, options["format"], release.project.name), ending=""
            )
            return None
        return self._show(leaderboard)

    def _show(self, leaderboard: Result) -> Result:
        self.say("Version {version}, {split} split, judged by {judge}.".format_map(leaderboard))
        if leaderboard["prompt"]:
            self.say(f"Prompts: {leaderboard['prompt']}.")
        part = "groups" if leaderboard["groups"] else "categories"
        columns = list(leaderboard[part]) if 1 < len(leaderboard[part]) <= 4 else []
        has_failures = any(each["failed"] for each in leaderboard["models"])
        headings = ["Rank", "Model", "Overall", "95% interval", *map(category_label, columns)]
        headings.append("Scored")
        if has_failures:
            headings += ["Failed", "Without failures"]
        rows = []
        for each in leaderboard["models"]:
            row = [rank_of(each), each["model"], two_places(each["overall"]), interval_of(each)]
            row += [two_places(each[part][name]) for name in columns]
            row.append(f"{each['scored']} of {leaderboard['items']}")
            if has_failures:
                row += [str(each["failed"]), two_places(each["overall_answered"])]
            rows.append(row)
        self.table(headings, rows)
        dated = [each for each in leaderboard["models"] if each["oldest_answer_at"]]
        if dated:
            days = "; ".join(f"{each['model']} {answer_days(each)}" for each in dated)
            self.say(f"Answered on: {days}.")
        for accuracy in accuracy_tables(leaderboard["models"]):
            self.say("")
            self.table([accuracy.title, *accuracy.headings.values()], accuracy.lines)
        if slices := leaderboard["slices"]:
            self.say("")
            names = [each["model"] for each in leaderboard["models"]]
            lines = (
                [
                    each["value"] or "–",
                    each["items"],
                    *(two_places(each["scores"][name]) for name in names),
                ]
                for each in slices
            )
            self.table([leaderboard["by"], "Items", *names], lines)
        missed = [
            (model, f"{each['missed']} of {each['judged']}", opening(as_line(each), 90))
            for model, criteria in leaderboard["missed_criteria"].items()
            for each in criteria[:3]
        ]
        if missed:
            self.say("")
            self.table(["Model", "Missed", "Criterion"], missed)
        return leaderboard

    def _compare(self, found: Result) -> Result:
        self.say("{one} wins {wins}, ties {ties} and loses {losses} of {shared}.".format_map(found))
        self.say(f"Difference: {two_places(found['difference'])} ({interval_of(found)}).")
        if found["one_failed"] or found["other_failed"]:
            self.say("Failed: {one} {one_failed}, {other} {other_failed}.".format_map(found))
            self.say(f"Difference without failures: {two_places(found['difference_answered'])}.")
        rows = (
            (
                row["question_id"],
                two_places(row["one"]),
                two_places(row["other"]),
                opening(row["question"]),
            )
            for row in found["questions"][:_LISTED]
        )
        self.table(["Item", found["one"], found["other"], "Question"], rows)
        return found

    def _health(self, found: Result) -> Result:
        counts = ", ".join(f"{name} {len(found[name])}" for name in SYMPTOMS)
        self.say(f"Separability: {two_places(found['separability'])}. Items: {counts}.")
        rows = (
            (name, item["question_id"], two_places(item["mean"]), opening(item["question"]))
            for name in SYMPTOMS
            for item in found[name][:_LISTED]
        )
        self.table(["Symptom", "Item", "Mean", "Question"], rows)
        return found

    def _answers(self, answers: list[ReplyFacts]) -> Result:
        rows = (
            (
                *(each["question_id"], two_places(each["score"])),
                *(opening(each["answer"] or ""), opening(each["reasons"] or each["obstacle"])),
            )
            for each in answers
        )
        self.table(["Item", "Score", "Answer", "Why"], rows)
        return {"answers": answers}
