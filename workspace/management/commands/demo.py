from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from benchwright import server
from benchwright.jobs.terminal import JobCommand
from workspace.demo.people import VISITORS, create_accounts, simulate_annotation
from workspace.demo.projects import SAMPLES, build
from workspace.demo.suite import build_suite


class Command(JobCommand):
    help = "Run the pipeline on sample logs, score sample benchmarks, and serve the result."

    def add_arguments(self, parser: ArgumentParser) -> None:
        server.add_address_arguments(parser)

    def run(self, **options: Any) -> None:
        with server.listen(options["host"], options["port"]) as listener:
            self.say(f"Data is in {settings.HOME}. A first run downloads 2 GB of models.")
            projects = []
            for sample in SAMPLES:
                self.say(f"\n{sample.slug}: {sample.name}")
                projects.append(build(sample, self.run_job))
                simulate_annotation(projects[-1])
            self.say("\nA benchmark of each kind, and their suite")
            benchmarks, warnings = build_suite(self.run_job)
            for warning in warnings:
                self.warn(warning)
            passwords = create_accounts([*projects, *benchmarks])
            server.serve(listener, lambda url: self._announce(url, passwords))

    def _announce(self, url: str, passwords: dict[str, str]) -> None:
        self.say(f"\nOpen {url} and sign in. Each start makes new passwords; Ctrl-C stops it.\n")
        rows = [(name, passwords[name], role.value) for name, role in VISITORS.items()]
        self.table(["User name", "Password", "Role"], rows)
        if self.as_json:
            self.print_json({"url": url, "passwords": passwords})
        self.stdout.flush()
