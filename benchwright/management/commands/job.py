from argparse import ArgumentParser
from typing import Any

from benchwright.command import Result, pick, positive
from benchwright.errors import NotFound
from benchwright.jobs import actions
from benchwright.jobs.api import JobSerializer
from benchwright.jobs.registry import describe
from benchwright.jobs.remedy import remedy_job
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
        resume.add_argument(
            "--retry", action="store_true", help="retry failed calls (billed again)"
        )
        resume.add_argument(
            "--budget", type=float, metavar="AMOUNT", help="a new one, which includes what is spent"
        )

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
            if options["retry"] or options["budget"] is not None:
                changes = pick(options, "retry", "budget")
                return self.run_job(lambda: remedy_job(self.actor, job, **changes))
            if job.is_active:
                return self.run_job(lambda: job)
            return self.run_job(lambda: actions.resume_job(self.actor, job))
        actions.cancel_job(self.actor, job)
        self.say(f"Cancelled job {job.pk}.")
        return JobSerializer(job).data
