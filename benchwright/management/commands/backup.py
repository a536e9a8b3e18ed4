from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from benchwright.backups.actions import back_up
from benchwright.backups.writing import summary_of
from benchwright.command import ProductCommand, Result
from benchwright.database import backend
from benchwright.database.upgrading import data_location, is_set_up, pending_migrations
from benchwright.errors import Refused


class Command(ProductCommand):
    help = "Copy all the data into one file, while people work."
    # It copies the data as it is, which is what one wants before an upgrade.
    needs_home = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="a new file, such as b.zip")

    def run(self, **options: Any) -> Result:
        backend.open_even_if_full()
        if not is_set_up():
            raise Refused(f"There is no data to back up in {data_location()}.")
        pending_migrations()
        counts = back_up(self.actor, options["file"])
        self.say(f"Wrote {options['file']}. " + summary_of(counts))
        return {"file": str(options["file"]), **counts}
