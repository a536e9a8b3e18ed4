from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction
from typing import Any

from benchwright.command import ProductCommand, Result, positive
from benchwright.text import split_names
from exports.models.publishing import CARD_LANGUAGES
from exports.sets.api import PublishingSerializer
from exports.sets.checklist import LABELS
from exports.sets.publishing import SETTINGS, set_publishing


class Command(ProductCommand):
    help = "Show or change how sets are approved, and what data cards say."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        add = parser.add_argument_group("settings", argument_default=SUPPRESS).add_argument
        add("--approvers", type=positive, metavar="N", help="curators who must approve a set")
        add(
            "--required",
            type=split_names,
            metavar="A,B",
            help=f"to clear or waive: {', '.join(LABELS)}",
        )
        add("--description", metavar="TEXT", help="what it tests, and where it came from")
        add("--licence", "--license", metavar="ID", help="such as CC-BY-4.0")
        add("--creator", metavar="NAME")
        add("--url", metavar="URL")
        add("--name-people", action=BooleanOptionalAction, help="name those who worked on it")
        add(
            "--metadata",
            type=split_names,
            metavar="A,B",
            help="keys that are released; '' for none",
        )
        add("--card-language", choices=list(CARD_LANGUAGES), help="of later releases' data cards")

    def run(self, **options: Any) -> Result:
        given = {name: options[name] for name in SETTINGS if name in options}
        result = PublishingSerializer(
            set_publishing(self.actor, self.project(options), **given)
        ).data
        self.settings_table(result)
        return result
