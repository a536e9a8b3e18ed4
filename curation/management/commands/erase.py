from argparse import ArgumentParser
from typing import Any

from benchwright.command import ProductCommand, Result, positive
from benchwright.text import opening
from curation.erasure.actions import erase_query, plan_erasure
from curation.queries.actions import find_query


class Command(ProductCommand):
    help = "Remove a query's text everywhere, for good."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("id", type=positive, metavar="ID")
        parser.add_argument("--dry-run", action="store_true", help="only show what would go")

    def run(self, **options: Any) -> Result:
        query = find_query(self.project(options), options["id"])
        if options["dry_run"]:
            report = plan_erasure(self.actor, query).report(with_words=True)
            self.say(f"Nothing was changed. This is what erasing query {query.pk} would do.")
        else:
            report = erase_query(self.actor, query)
            self.say(f"Erased query {query.pk}.")
        self._describe(query.pk, report)
        for version in report["withdrawn"]:
            if options["dry_run"]:
                self.warn(f"Release {version} holds its words, and would be withdrawn.")
            else:
                self.warn(
                    f"Release {version} held its words, and is withdrawn. "
                    "Its exported files still do."
                )
        if report["sharing"]:
            self.warn(
                f"Some of its personal data stays, since other queries have it too: "
                f"{_listed(report['sharing'])}. Erase them as well if they are the same person's."
            )
        return report

    def _describe(self, id: int, report: Result) -> None:
        copies = [each for each in report["queries"] if each != id]
        self.say(f"Exact copies that go with it: {_listed(copies) or 'none'}.")
        counts = [f"{name.replace('_', ' ')} {n}" for name, n in report["deleted"].items() if n]
        self.say(f"Its own rows, which lose all their text: {', '.join(counts)}.")
        if report["later_turns"]:
            later = _listed(report["later_turns"])
            self.say(f"Later turns, whose history loses it and the reply to it: {later}.")
        self.say(f"Other rows, which lose only its words: {len(report['quotes'])}.")
        rows = [
            (
                quote["place"].replace("_", " "),
                quote["query"] or "",
                opening(" … ".join(quote["words"])),
            )
            for quote in report["quotes"]
        ]
        if rows:
            has_words = any(quote["words"] for quote in report["quotes"])
            self.table(["In", "Of query", "Words" if has_words else ""], rows)


def _listed(ids: list[int]) -> str:
    more = f" and {len(ids) - 20:,} more" if len(ids) > 20 else ""
    return ", ".join(map(str, ids[:20])) + more
