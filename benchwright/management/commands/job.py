from argparse import ArgumentParser
from typing import Any

from benchwright.command import Result, positive
from benchwright.errors import NotFound
from benchwright.jobs import actions
from benchwright.jobs.api import JobSerializer
from benchwright.jobs.registry import describe
from benchwright.jobs.terminal import JobCommand
from benchwright.models import Job


class Command(JobCommand):
    help = "List, cancel or resume jobs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        listing, cancel, resume = self.add_verbs(
            parser,
            list="show a project's jobs",
            cancel="stop a job, keeping what it has finished",
            resume="continue a cancelled, failed or killed job",
        )
        listing.add_argument("project", metavar="PROJECT")
        for verb in (cancel, resume):
            verb.add_argument("id", type=positive, metavar="ID")

    def run(self, **options: Any) -> Result:
        if options["verb"] == "list":
            jobs = self.project(options).jobs.all()
            rows = [(job.pk, job.stage, job.state, describe(job)) for job in jobs]
            self.table(["Id", "Stage", "State", ""], rows)
            return {"jobs": [JobSerializer(job).data for job in jobs]}
        job = Job.objects.filter(pk=options["id"]).first()
        if job is None:
            raise NotFound(f"There is no job {options['id']}.")
        if options["verb"] == "resume":
            return self.run_job(
                lambda: job if job.is_active else actions.resume_job(self.actor, job)
            )
        actions.cancel_job(self.actor, job)
        self.say(f"Cancelled job {job.pk}.")
        return JobSerializer(job).data
