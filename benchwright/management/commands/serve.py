from argparse import ArgumentParser
from typing import Any

from benchwright import server
from benchwright.command import ProductCommand
from benchwright.models import User


class Command(ProductCommand):
    help = "Start the web server and a worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        server.add_address_arguments(parser)

    def run(self, **options: Any) -> None:
        with server.listen(options["host"], options["port"]) as listener:
            server.serve(listener, self._announce)

    def _announce(self, url: str) -> None:
        self.say(f"Benchwright is at {url} (Ctrl-C stops it).")
        if not User.objects.exists():
            self.warn("Nobody can sign in yet: run `benchwright user add NAME --admin`.")
        if self.as_json:
            self.print_json({"url": url})
        self.stdout.flush()
