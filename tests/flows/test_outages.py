"""PostgreSQL, Redis and the disk fail under real processes."""

import json
import os
import re
import shlex
import subprocess
import sys
import time
import zipfile
from contextlib import closing

import httpx2 as httpx
import psycopg
import pytest

from benchwright.database.locks import Scope
from tests.flows.product import Product, wait_until
from tests.flows.test_processes import assert_read_once, big_log
from tests.model_server import says


def signs(product, status):
    found = product.run("doctor", "--json", status=status).json["signs"]
    return {sign["name"]: sign["message"] for sign in found if sign["state"] == "problem"}


def send(api, path, expect=202, **how):
    reply = api.post(path, **how)
    assert reply.status_code == expect, reply.text
    return reply.json()


def ends(api, job):
    def state():
        return api.get(f"jobs/{job['id']}/").json().get("state")

    wait_until(lambda: state() in ("done", "failed"))
    return state()


def test_redis_is_down_restarted_and_emptied_and_a_message_comes_twice(team, redis):
    token, url = team.token(), team.serve("serve", "--no-worker")["url"]
    assert "No worker takes" in signs(team, 1)["workers"]
    workers = [team.start("worker") for _each in range(2)]
    team.wait_for("SELECT count(*) = 2 FROM benchwright_worker")
    assert signs(team, 0) == {}

    redis.close()
    with team.api(url, token) as api:
        job = send(api, "projects/p/ingest/", files={"files": big_log(team).read_bytes()})
        assert "no job starts" in signs(team, 1)["broker"]
        team.sql("UPDATE benchwright_job SET run_after = now() - interval '1 minute'")
        wait_until(lambda: "No worker has taken" in api.get(f"jobs/{job['id']}/").json()["message"])

        redis.start()
        team.wait_for("SELECT count(*) FROM curation_query")
        again = (
            "import celery, sys; app = celery.Celery(broker=sys.argv[1])\n"
            "for _ in range(4): app.send_task('benchwright.run_job', "
            f"({job['id']}, 'default'), queue='benchwright.default')"
        )
        subprocess.run([sys.executable, "-c", again, redis.url], check=True)
        assert ends(api, job) == "done"
        with redis.client() as client:
            client.flushall()
        assert ends(api, send(api, "projects/p/route/", json={"limit": 5})) == "done"
    assert_read_once(team)
    assert team.sql("SELECT count(*) FROM annotation_task") == [(5,)]
    assert team.sql("SELECT count(*) FROM benchwright_auditevent WHERE action = 'job.done'") == [
        (2,)
    ]
    assert [worker.poll() for worker in workers] == [None, None]


def test_postgresql_crashes_under_a_worker_a_command_and_a_server(team, postgresql):
    team.run("init", "q")
    token, url = team.token(), team.serve("serve", "--processes", 2)["url"]
    with team.api(url, token) as api:
        written = send(api, "projects/q/questions/", 201, json={"question": "Why is it so?"})
        job = send(api, "projects/p/ingest/", files={"files": big_log(team).read_bytes()})
        command = team.start("ingest", "q", big_log(team), "--limit", 30_000, "--json")
        team.wait_for("SELECT count(DISTINCT source_file_id) = 2 FROM curation_query")
        postgresql.crash()
        try:
            assert api.get("projects/p/status/").status_code == 503
            assert api.get(f"{url}/healthz").status_code == 503
            assert "database" in signs(team, 1)
            assert "DATABASE_URL" in team.run("status", "p", status=1).err
        finally:
            postgresql.start()
        assert team.sql("SELECT count(*) FROM benchwright_job WHERE state = 'running'")[0][0]
        team.end_leases()
        assert ends(api, job) == "done"
        assert json.loads(command.communicate(timeout=240)[0])["added"] == 30_000
        assert api.get(f"queries/{written['id']}/").json()["question"] == "Why is it so?"
        added = [api.get(f"projects/{slug}/status/").json()["added"] for slug in "pq"]
    assert added == [60_000, 30_001]
    assert team.sql("SELECT count(*) FROM curation_query") == [(90_001,)]


def test_a_models_rate_limit_holds_across_workers_of_its_own_queue(team, server, file):
    server.add(team.run, "m", "--rate-limit", 300)
    server.script = lambda call: says("So.")
    team.run("init", "q")
    for slug in "pq":
        team.run("ingest", slug, file([f"Why is {slug} like {n}?" for n in range(25)]))
    token, url = team.token(), team.serve("serve", "--no-worker")["url"]
    team.start("worker", "--queues", "default,embedding")
    team.wait_for("SELECT count(*) FROM benchwright_worker")
    assert "queues: models" in signs(team, 1)["workers"]
    with team.api(url, token) as api:
        job = send(api, "projects/p/draft/", json={"model": "m"})
        time.sleep(1)
        assert server.calls == []
        team.start("worker", "--queues", "models")
        wait_until(lambda: server.calls)
        # A command is a process of its own, as a second worker is, and is sure to get the job.
        team.run("draft", "q", "--model", "m")
        assert ends(api, job) == "done"
    times = sorted(call.at for call in server.calls)
    order = "".join("q" if "is q like" in call.prompt else "p" for call in server.calls)
    assert (len(times), "qp" in order) == (50, True)
    assert times[-1] - times[0] > 0.9 * 49 * 0.2


def test_a_full_disk_stops_a_job_with_its_reason_and_loses_nothing(product):
    """The home is on a small file system, in a mount namespace of its own."""
    small, results = product.folder / "small", product.folder
    small.mkdir()
    bw = shlex.join([*product.command, "--home", str(small / "home")])
    script = f"""
        {bw} init p
        echo '{{"question": "Why?"}}' > one.jsonl
        {bw} init q && {bw} adopt q 1 one.jsonl
        head -c 120M /dev/zero > {small}/ballast
        {bw} query drop p 1 2> drop.err
        {bw} export q 1 --out exported 2> export.err
        {bw} backup empty.zip
        {bw} backup {small}/none.zip 2> backup.err
        ls -A {small} > left.txt
        truncate -s 110M {small}/ballast
        {bw} ingest p {big_log(product)} 2> full.err; echo $? > full.status
        {bw} doctor --json > doctor.json
        {bw} backup full.zip
        rm {small}/ballast
        {bw} status p --json > /dev/full 2> output.err
        {bw} ingest p big.jsonl && {bw} status p --json > status.json
    """
    mount = ["--dev-bind", "/", "/", "--size", str(120 * 2**20), "--tmpfs", small]
    environment = {name: v for name, v in os.environ.items() if name != "DATABASE_URL"}
    ran = subprocess.run(
        ["bwrap", *mount, "sh", "-c", script],
        cwd=results,
        env=environment,
        capture_output=True,
        text=True,
    )
    error = (results / "full.err").read_text()
    assert (results / "full.status").read_text() == "1\n"
    cause = f"disk is full: Benchwright's home folder ({small}/home)"
    assert cause in error
    assert cause in (results / "drop.err").read_text()
    assert cause in (results / "export.err").read_text()
    assert zipfile.is_zipfile(results / "empty.zip")
    assert f"{small}/none.zip: No space left" in (results / "backup.err").read_text()
    assert (results / "left.txt").read_text().split() == ["ballast", "home"]
    assert (results / "output.err").read_text().startswith("Error: The disk is full where standard")
    assert "Traceback" not in error + ran.stderr
    assert "is low" in (results / "doctor.json").read_text()
    assert product.run("restore", "full.zip", "--dry-run", "--json").json["rows"] > 1000
    assert json.loads((results / "status.json").read_text())["added"] == 60_000


def test_the_site_names_the_disk_that_is_full_and_keeps_no_part_of_an_upload(tmp_path):
    """The home has about 1 MB free, and the folder for temporary files 4 MB."""
    home, temporary = tmp_path / "small", tmp_path / "temporary"
    home.mkdir()
    temporary.mkdir()
    with closing(Product(tmp_path)) as product:
        product.run("init", "p")
        token = product.token()
        size = sum(path.stat().st_size for path in product.home.iterdir()) + 2**20
        mounts = ["--dev-bind", "/", "/", "--size", str(size), "--tmpfs", home]
        mounts += ["--size", str(4 * 2**20), "--tmpfs", temporary]
        script = f'cp home/* {home} && TMPDIR={temporary} BENCHWRIGHT_HOME={home} exec "$@"'
        inside = ["sh", "-c", script, "sh", *product.command]
        product.command = ["bwrap", "--die-with-parent", *mounts, *inside]
        url = product.serve("serve", "--no-worker")["url"]
        with product.api(url, token) as api:

            def upload(megabytes):
                log = b'{"question": "Why?"}\n' * int(megabytes * 50_000)
                return send(api, "projects/p/ingest/", 503, files={"files": log})["detail"]

            # The web server's copy does not fit, then Django's, and then the one in the home.
            assert "temporary files has no space" in upload(5)
            assert "temporary files has no space" in upload(3)
            assert f"home folder ({home}) has no space" in upload(2)
            send(api, "projects/p/questions/", 201, json={"question": "Is there room again?"})
            for number in range(100):
                reply = api.post("projects/p/questions/", json={"question": f"Why {number}?"})
                if reply.status_code != 201:
                    break
            assert reply.status_code == 503
            assert "home folder has no space" in reply.json()["detail"]
            form = {"csrfmiddlewaretoken": api.get(f"{url}/login/").cookies["benchwright_csrf"]}
            for number in range(100):
                guess = {**form, "username": f"user{number}", "password": "wrong"}
                page = api.post(f"{url}/login/", data=guess)
                if page.status_code != 200:
                    break
            assert (page.status_code, "home folder has no space" in page.text) == (503, True)


def test_a_long_write_keeps_only_those_waiting_whom_it_concerns(team, file):
    team.run("init", "q")
    for slug in "pq":
        team.run("ingest", slug, file(["Why is it so?", "How is it done?"]))
        team.run("route", slug)
    token, url = team.token(), team.serve("serve", "--no-worker")["url"]
    with psycopg.connect(team.environment["DATABASE_URL"]) as writer, team.api(url, token) as api:

        def annotate(slug):
            task = send(api, f"projects/{slug}/tasks/next/", 200, json={"kind": "write"})
            send(api, f"tasks/{task['id']}/submit/", 200, json={"reference": "It is."})

        # As an import's chunk does. A curator waits for it, and no annotator waits behind them.
        writer.execute(f"SELECT pg_advisory_xact_lock({Scope.CURATING}, 1)")
        dropping = team.start("query", "drop", "p", 2)
        team.wait_for("SELECT count(*) FROM pg_locks WHERE NOT granted")
        annotate("p")
        # As a change to the project's queries does.
        writer.execute(f"SELECT pg_advisory_xact_lock({Scope.PROJECT}, 1)")
        annotate("q")
        team.run("user", "add", "ann")
        with pytest.raises(httpx.ReadTimeout):
            api.post("projects/p/tasks/next/", timeout=1)
        assert dropping.poll() is None
    assert dropping.wait(60) == 0


def test_a_job_goes_on_when_only_its_connection_is_cut(team):
    command = team.start("ingest", "p", big_log(team))
    team.wait_for("SELECT count(*) FROM curation_query")
    team.wait_for(
        "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE query LIKE 'COPY%' "
        "AND datname = current_database()"
    )
    team.end_leases()
    assert command.wait(240) == 0
    assert_read_once(team)


def test_a_key_is_missed_only_where_the_models_are_called(team, server):
    server.add(team.run, "m", "--key-env", "ITS_KEY")
    lacking = team.start("worker")
    team.wait_for("SELECT count(*) FROM benchwright_worker")
    team.environment["ITS_KEY"] = "plum"
    assert re.match(rf".*:{lacking.pid}: .*ITS_KEY", signs(team, 1)["models"])
    lacking.terminate()
    lacking.wait()
    team.start("worker")
    team.wait_for("SELECT count(*) FROM benchwright_worker")
    del team.environment["ITS_KEY"]
    assert signs(team, 0) == {}
