"""Commands that run a job and show its progress."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from django.db import connection
from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn

from benchwright.command import ProductCommand, Result
from benchwright.database.outages import DATABASE_ERRORS
from benchwright.errors import Conflict, Refused
from benchwright.jobs.actions import StageBusy, cancel_job
from benchwright.jobs.registry import JOB_KINDS, describe
from benchwright.jobs.runner import POLL_SECONDS, run_to_end
from benchwright.models import Job, JobState
from benchwright.text import printable

LOG_EVERY_SECONDS = 10


class JobCommand(ProductCommand):
    def run_job(self, start: Callable[[], Job]) -> Result:
        """Start a job and see it to its end. Raises `Refused` if it stops early."""
        while True:
            try:
                job = start()
                break
            except StageBusy as busy:
                self.warn(f"Job {busy.job.pk} ({busy.job.stage}) is not finished; it goes first.")
                # Ctrl-C here gives up waiting. It must not cancel someone else's job.
                with _progress(busy.job.pk):
                    run_to_end(busy.job)
        job = self._follow(job)
        for step in job.steps.filter(state=JobState.DONE).order_by("pk"):
            self.say(describe(step))
        for warning in job.warnings:
            self.warn(warning)
        result = {**job.result, "job": job.pk, "warnings": job.warnings}
        if job.state == JobState.CANCELLED:
            raise Refused(_cancelled(job), result=result)
        if job.state == JobState.FAILED:
            raise Refused(job.error, result=result)
        self.say(describe(job))
        return result

    def _follow(self, job: Job) -> Job:
        try:
            with _progress(job.pk):
                return run_to_end(job)
        except KeyboardInterrupt:
            with suppress(Conflict):
                cancel_job(self.actor, job)
            raise Refused(_cancelled(job), result={"job": job.pk}) from None


def _cancelled(job: Job) -> str:
    return f"Job {job.pk} was cancelled; `benchwright job resume {job.pk}` continues it."


@contextmanager
def _progress(job_id: int) -> Iterator[None]:
    """Show what the job's row says, which is the same whether this process or another holds it."""
    stop = threading.Event()
    thread = threading.Thread(target=_watch, args=(job_id, stop), daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _watch(job_id: int, stop: threading.Event) -> None:
    console = Console(stderr=True)
    columns = (
        SpinnerColumn(),
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.fields[count]}"),
    )
    logged = ""
    logged_at = 0.0
    with Progress(
        *columns,
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    ) as progress:
        bar = progress.add_task("", total=None, count="")
        while not stop.wait(POLL_SECONDS):
            try:
                job = Job.objects.get(pk=job_id).current_step()
            except DATABASE_ERRORS:
                connection.close()
                continue
            if not job.is_active or job.is_unattended:
                continue
            text = printable(f"{JOB_KINDS[job.stage].label}: {describe(job)}")
            count = f"{job.done:,}/{job.total:,}" if job.total else ""
            if job.seconds_left:
                count += f", about {job.seconds_left} s left"
            progress.update(
                bar, description=text, completed=job.done, total=job.total or 1, count=count
            )
            overdue = time.monotonic() - logged_at > LOG_EVERY_SECONDS
            if not console.is_terminal and job.phase and (text != logged or overdue):
                console.out(f"{text} {count}".rstrip(), highlight=False)
                logged = text
                logged_at = time.monotonic()
    connection.close()
