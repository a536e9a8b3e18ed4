from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from benchwright.backups.restoring import check_backup, restore_backup
from benchwright.backups.writing import summary_of
from benchwright.command import ProductCommand, Result


class Command(ProductCommand):
    help = "Check a backup, and restore it into an empty home or database."
    needs_home = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--dry-run", action="store_true", help="only check its checksums")

    def run(self, **options: Any) -> Result:
        if options["dry_run"]:
            counts = check_backup(options["file"])
            outcome = "The backup is whole."
        else:
            counts = restore_backup(options["file"])
            outcome = "Restored."
        self.say(f"{outcome} {summary_of(counts)} Taken at {counts['created_at']}.")
        return counts
