import os
import sys
import threading
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from benchwright.command import ProductCommand


class Command(ProductCommand):
    help = "Run jobs that were started from the pages or the API. `serve` includes one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--until-stdin-closes", action="store_true", help=SUPPRESS)

    def run(self, **options: Any) -> None:
        from benchwright.jobs.worker import work

        if options["until_stdin_closes"]:
            threading.Thread(target=_exit_with_parent, daemon=True).start()
        else:
            self.say("Waiting for jobs (Ctrl-C stops it).")
            self.stdout.flush()
        work()


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)
