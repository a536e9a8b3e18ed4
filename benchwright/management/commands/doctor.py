from typing import Any

from benchwright.command import ProductCommand, Result
from benchwright.errors import Refused
from benchwright.health.diagnosis import diagnose


class Command(ProductCommand):
    help = "Name what is wrong: the database, workers, the broker, disk space or models."
    # Preparing the home would apply the pending migrations that it should report.
    needs_home = False

    def run(self, **options: Any) -> Result:
        diagnosis = diagnose(self.actor)
        checks = diagnosis["signs"]
        rows = [(check["state"], check["name"], check["message"]) for check in checks]
        self.table(["", "", ""], rows)
        if not diagnosis["ok"]:
            names = dict.fromkeys(check["name"] for check in checks if check["state"] == "problem")
            raise Refused(f"These need attention: {', '.join(names)}.", result=diagnosis)
        return diagnosis
