from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from django.conf import settings

from benchwright import logs, server
from benchwright.command import ProductCommand
from benchwright.jobs.registry import Queue


class Command(ProductCommand):
    help = "Run jobs that were started from the pages or the API. `serve` includes one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--queues",
            type=_queues,
            default=list(Queue),
            metavar="A,B",
            help=f"default: {','.join(Queue)}",
        )
        server.add_child_argument(parser)

    def run(self, **options: Any) -> None:
        from benchwright.jobs import worker

        logs.enable_service_logs(settings.LOG_LEVEL)
        if options["until_stdin_closes"]:
            server.end_with_parent(worker.stop)
        else:
            self.say("Waiting for jobs (Ctrl-C stops it).")
            self.stdout.flush()
        worker.work(options["queues"])


def _queues(value: str) -> list[Queue]:
    try:
        return list(dict.fromkeys(Queue(name.strip()) for name in value.split(",")))
    except ValueError:
        raise ArgumentTypeError(f"the queues are {', '.join(Queue)}") from None
