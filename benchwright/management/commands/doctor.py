from typing import Any

from benchwright.command import ProductCommand, Result
from benchwright.errors import Refused
from benchwright.health.diagnosis import examine


class Command(ProductCommand):
    help = "Name what is wrong: the database, workers, the broker, disk space or models."
    # It changes nothing, and so can tell of pending migrations.
    needs_home = False

    def run(self, **options: Any) -> Result:
        found = examine(self.actor)
        self.table(["", "", ""], ((s["state"], s["name"], s["message"]) for s in found["signs"]))
        if not found["ok"]:
            names = dict.fromkeys(s["name"] for s in found["signs"] if s["state"] == "problem")
            raise Refused(f"These need attention: {', '.join(names)}.", result=found)
        return found
