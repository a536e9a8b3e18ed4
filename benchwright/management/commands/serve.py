import socket
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from benchwright import server
from benchwright.command import ProductCommand
from benchwright.models import User


class Command(ProductCommand):
    help = "Start the web server and a worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        server.add_address_arguments(parser)
        parser.add_argument(
            "--processes", type=int, choices=range(1, 33), default=1, metavar="N", help="default: 1"
        )
        parser.add_argument("--no-worker", action="store_true", help="if workers run elsewhere")
        # The listening socket, for the other web processes.
        parser.add_argument("--socket", type=int, help=SUPPRESS)
        server.add_child_argument(parser)

    def run(self, **options: Any) -> None:
        if options["socket"]:
            server.end_with_parent()
            server.serve(socket.socket(fileno=options["socket"]), lambda _url: None, worker=False)
            return
        with server.listen(options["host"], options["port"]) as listener:
            worker = not options["no_worker"]
            server.serve(listener, self._announce, processes=options["processes"], worker=worker)

    def _announce(self, url: str) -> None:
        self.say(f"Benchwright is at {url} (Ctrl-C stops it).")
        if not User.objects.exists():
            self.warn("Nobody can sign in yet: run `benchwright user add NAME --admin`.")
        if self.as_json:
            self.print_json({"url": url})
        self.stdout.flush()
