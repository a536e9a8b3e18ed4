import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest
from django.db import connection, connections, transaction
from django.utils import timezone

from benchwright.jobs.lease import Lease, LeaseLost, heartbeat
from benchwright.jobs.runner import MAX_ATTEMPTS, run_job
from benchwright.models import Job, Worker
from tests.support import finish_jobs, item


@pytest.fixture
def job(cora, file, monkeypatch):
    monkeypatch.setattr("curation.sources.importing.CHUNK_ROWS", 500)
    return cora.upload("projects/p/ingest/", file([item(number) for number in range(1200)]))


def test_a_message_delivered_many_times_is_worked_on_once(job, project):
    def deliver(_number):
        run_job(job["id"])
        connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(deliver, range(8)))
    assert Job.objects.values_list("state", "attempts").get() == ("done", 1)
    assert project.sources.totals() == {"read": 1200, "added": 1200, "known": 0, "rejected": 0}


def test_a_holder_whose_lease_passed_on_commits_nothing(job, project):
    first = Lease.claim(job["id"])
    assert Lease.claim(job["id"]) is None
    Job.objects.update(run_after=timezone.now())
    assert Lease.claim(job["id"])
    with pytest.raises(LeaseLost), first.commit():
        project.categories.create(name="late")
    assert not project.categories.exists()


def test_a_cancelled_job_keeps_its_chunks_and_resumes_after_them(job, project, cora, cli):
    def cancel():
        Job.objects.update(state="cancelled", lease="")
        connection.close()

    def cancel_after_a_chunk(execute, sql, params, many, context):
        # Between two transactions, which is where another process could get in.
        begins = sql.startswith(("BEGIN", "SELECT pg_advisory_xact"))
        if begins and project.queries.exists() and Job.objects.active().exists():
            with ThreadPoolExecutor(1) as other:
                other.submit(cancel).result()
        return execute(sql, params, many, context)

    with connection.execute_wrapper(cancel_after_a_chunk):
        run_job(job["id"])
    assert project.queries.count() == 500
    assert "Resume" in cora.page("/p/p/ingest/")
    result = cli("job", "resume", job["id"], "--json").json
    assert (result["read"], result["added"], result["known"]) == (1200, 1200, 0)


def test_cancel_and_resume_by_page_and_api(job, cora):
    path = f"jobs/{job['id']}/"
    cora.post(f"{path}resume/", 409)
    cora.page(f"/p/p/{path}cancel/", {})
    run_job(job["id"])
    assert cora.get(path)["state"] == "cancelled"
    cora.post(f"{path}cancel/", 409)
    cora.post(f"{path}resume/", 202)
    finish_jobs()
    assert cora.get(path)["result"]["added"] == 1200


def test_a_project_has_one_active_job_per_stage(job, cora, file):
    again = cora.upload("projects/p/ingest/", file([item(number) for number in range(1200)]))
    assert again["id"] == job["id"]
    assert "already running" in cora.upload("projects/p/ingest/", file(["other"]), 409)["detail"]


def test_a_command_finishes_the_job_that_is_in_its_way(job, cli, file, project):
    assert "goes first" in cli("ingest", "p", file(["other"])).err
    assert project.queries.count() == 1201


def test_a_job_that_keeps_dying_fails_with_a_reason(job):
    Job.objects.update(attempts=MAX_ATTEMPTS)
    assert "died 5 times" in finish_jobs().error


def test_the_page_says_when_no_worker_takes_a_job(job, cora):
    assert "No worker" not in cora.page("/p/p/")
    Job.objects.update(run_after=timezone.now().replace(year=2000))
    assert "No worker" in cora.page("/p/p/")


def test_a_job_that_ends_while_its_page_is_made_has_the_page_load_again(load, cora):
    load("Why is the sky blue?")
    job = Job.objects.get(pk=cora.post("projects/p/route/", 202)["id"])
    ended = []

    def end_it_midway(execute, sql, *rest):
        result = execute(sql, *rest)
        if "curation_query" in sql and not ended:
            ended.append(True)
            Job.objects.filter(pk=job.pk).update(state="cancelled")
        return result

    with connection.execute_wrapper(end_it_midway):
        assert f"/jobs/{job.pk}/progress/" in cora.page("/p/p/route/")
    assert ended
    assert f"/jobs/{job.pk}/progress/" not in cora.page("/p/p/route/")


def test_a_long_write_takes_no_lease_from_a_living_holder(job, monkeypatch):
    monkeypatch.setattr("benchwright.jobs.lease.LEASE", timedelta(seconds=1))
    monkeypatch.setattr("benchwright.jobs.lease.HEARTBEAT_SECONDS", 0.1)

    def claim():
        with closing(connections["default"]):
            return Lease.claim(job["id"])

    with heartbeat(Lease.claim(job["id"]).renew), ThreadPoolExecutor(1) as other:
        with transaction.atomic():
            Job.objects.update(phase="")
            time.sleep(1.2)
            rival = other.submit(claim)
            time.sleep(0.3)
        assert rival.result() is None


def test_a_job_behind_others_does_not_say_that_there_is_no_worker(job, cora):
    Job.objects.update(run_after=timezone.now() - timedelta(minutes=1))
    assert "No worker" in cora.get(f"jobs/{job['id']}/")["message"]
    Worker.objects.create(name="w", queues=["default"], reaches_broker=True, seen_at=timezone.now())
    assert "finish another" in cora.get(f"jobs/{job['id']}/")["message"]
