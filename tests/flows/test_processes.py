import json
import re
import signal
import socket
import subprocess
import sys
from urllib.request import Request, urlopen

from django.core.management import get_commands

ROWS = 60_000


def big_log(product):
    log = product.folder / "big.jsonl"
    log.write_text("".join(json.dumps({"question": f"Q {n % 500}"}) + "\n" for n in range(ROWS)))
    return log


def assert_read_once(product):
    assert product.sql("SELECT count(*), count(DISTINCT line) FROM curation_query") == [
        (ROWS, ROWS)
    ]
    assert product.sql("SELECT read, added FROM curation_source") == [(ROWS, ROWS)]


def test_a_killed_servers_job_finishes_after_a_restart(product, started):
    token = product.run("user", "add", "root", "--admin", "--json").json["token"]
    part = 'Content-Disposition: form-data; name="files"; filename="big.jsonl"'
    body = f"--edge\r\n{part}\r\n\r\n{big_log(product).read_text()}\r\n--edge--\r\n"
    headers = {
        "Authorization": f"Token {token}",
        "Content-Type": "multipart/form-data; boundary=edge",
    }
    url = product.serve()["url"]
    assert url.startswith("http://127.0.0.1:")
    urlopen(Request(f"{url}/api/v1/projects/p/ingest/", body.encode(), headers)).close()
    product.wait_for("SELECT count(*) FROM curation_query")
    product.close()
    assert product.sql("SELECT state FROM benchwright_job") == [("running",)]

    product.serve()
    product.wait_for("SELECT state = 'done' FROM benchwright_job")
    assert_read_once(product)


def test_a_killed_run_finishes_with_no_question_asked_twice(product, started):
    log = product.folder / "log.jsonl"
    rows = [{"question": f"What comes after {n}?", "reference": f"{n + 1}"} for n in range(160)]
    log.write_text("\n".join(map(json.dumps, rows)))
    product.run("model", "add", "t5", "--local", "google/flan-t5-small", "--max-tokens", 8)
    call = ("run", "p", log, "--models", "t5", "--json")
    product.start(*call)
    product.wait_for("SELECT count(*) FROM curation_answer")
    product.close()
    answered = product.sql("SELECT id, created_at FROM curation_answer")
    assert len(answered) < 160
    product.end_leases()

    assert product.run(*call).json["routed"] == 80
    answers = product.sql("SELECT id, created_at FROM curation_answer")
    assert (len(answers), answers[: len(answered)]) == (160, answered)
    assert product.sql(
        "SELECT count(*), count(*) FILTER (WHERE state = 'done') FROM benchwright_job"
    ) == [(6, 6)]


def test_ctrl_c_cancels_a_job_that_can_be_resumed(product, started):
    process = product.start("ingest", "p", big_log(product), "--json")
    product.wait_for("SELECT count(*) FROM curation_query")
    process.send_signal(signal.SIGINT)
    assert "job resume 1" in json.loads(process.communicate()[0])["error"]
    product.run("job", "resume", 1)
    assert_read_once(product)


def test_a_port_in_use_gets_one_sentence(product, started):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        for command in ("serve", "demo"):
            error = product.run(command, "--port", port, status=1).err
            assert error == f"Error: Port {port} is in use; choose another with --port.\n"
    assert product.sql("SELECT slug FROM benchwright_project") == [("p",)]


def test_a_model_that_cannot_be_downloaded_gets_one_sentence(product, started):
    product.environment["HF_HUB_OFFLINE"] = "1"
    product.run("model", "add", "m", "--local", "nobody/nothing")
    error = product.run("model", "test", "m", status=1).err
    assert error.startswith("Error: The model nobody/nothing cannot be downloaded")
    assert error.count("\n") == 1


def test_help_and_verify_make_no_home_and_a_wrong_call_exits_with_2(product):
    product.forks = False
    assert "difficulty" in product.run("--help").out
    product.run("ingest", "--help")
    product.run("verify", product.folder, status=1)
    assert "did you mean 'ingest'" in product.run("injest", status=2).err
    product.run("ingest", status=2)
    assert not product.home.exists()


def test_the_home_flag_goes_anywhere_and_the_key_is_private(product):
    product.environment.pop("DATABASE_URL", None)
    product.run("--home", "one", "init", "p")
    product.run("status", "--home=one", "p")
    product.run("init", "p", "--home", "two")
    keys = [product.folder / home / "secret_key" for home in ("one", "two")]
    assert keys[0].read_text() != keys[1].read_text()
    assert keys[0].stat().st_mode & 0o077 == 0
    assert "home folder" in product.run("init", "p", "--home", keys[0], status=1).err


def test_light_commands_do_not_load_torch(product, started):
    product.command = (sys.executable, "-X", "importtime", "-m", "benchwright")
    for call in (["--help"], ["queries", "p"]):
        imported = product.run(*call).err
        assert "django.db" in imported
        assert not any(name in imported for name in (" torch", " sklearn"))


def test_the_help_lists_every_command(product):
    apps = ("benchwright", "curation", "annotation", "exports", "evaluation", "workspace")
    listed = set(re.findall(r"^  (\w+)", product.run("--help").out, re.MULTILINE))
    own = {name for name, app in get_commands().items() if app in apps}
    assert listed == own - {"makemessages"}


def test_a_log_can_come_from_standard_input(product, started):
    process = product.start("ingest", "p", "-", "--json", stdin=subprocess.PIPE)
    assert json.loads(process.communicate("Why?\nHow?\n")[0])["added"] == 2


def test_an_empty_home_is_named_and_doctor_still_looks_at_the_machine(product):
    signs = product.run("doctor", "--json", status=1).json["signs"]
    assert {"disk", "sandbox", "models"} <= {sign["name"] for sign in signs}
    assert "nor any other" in product.run("status", "p", status=1).err
    product.run("init", "q")
    assert product.run("status", "p", status=1).err == "Error: There is no project “p”.\n"
