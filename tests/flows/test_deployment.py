import json
import os
import re
import subprocess
import sys
from pathlib import Path

import httpx2 as httpx
import yaml

from tests.compatibility.surface import parser_of
from tests.flows.product import Product

ROOT = Path(__file__).parents[2]
EXAMPLES = os.environ.get("BENCHWRIGHT_TEST_EXAMPLES", "5")


def test_behind_https_the_deployment_check_is_clean(started):
    started.environment["BENCHWRIGHT_URL"] = "https://bench.example.org"
    checked = started.run("check", "--deploy", "--fail-level", "WARNING")
    assert "no issues (0 silenced)" in checked.out
    with httpx.Client(
        base_url=started.serve("serve", "--no-worker")["url"], trust_env=False
    ) as site:
        page = site.get("/login/", headers={"Host": "bench.example.org"})
        assert "Secure" in page.headers["Set-Cookie"]
        assert "max-age" in page.headers["Strict-Transport-Security"]
        plain = site.get(
            "/login/", headers={"Host": "bench.example.org", "X-Forwarded-Proto": "http"}
        )
        assert plain.headers["Location"] == "https://bench.example.org/login/"
        assert site.get("/login/", headers={"Host": "other.example.org"}).status_code == 400


def test_a_bad_setting_gets_one_sentence_with_no_password(product):
    for name in ("DATABASE_URL", "CELERY_BROKER_URL", "BENCHWRIGHT_URL"):
        product = Product(product.folder)
        product.forks = False
        product.environment[name] = "mysql://me:plum@127.0.0.1/x"
        error = product.run("status", "p", status=1).err
        assert (name in error, "plum" in error, error.count("\n")) == (True, False, 1)


def test_the_compose_files_commands_are_the_products():
    services = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
    default = json.loads(re.search(r"^CMD (.*)", (ROOT / "Dockerfile").read_text(), re.M)[1])
    for name, *arguments in (default, services["web"]["command"], services["worker"]["command"]):
        parser_of(name).parse_args(arguments)
    operating = (ROOT / "docs/operating.md").read_text()
    assert [name for name in services["worker"]["environment"] if name not in operating] == []


def test_schemathesis_finds_no_server_error_and_no_mismatch(started, file):
    """The server can call nothing, whatever addresses the generated requests give it."""
    rows = [{"id": n, "question": f"Twice {n}?", "reference": f"{2 * n}"} for n in range(1, 4)]
    started.run("adopt", "p", "1.0", file(rows))
    scores = [
        {"question_id": n, "model_id": m, "answer": "2", "rater": "r", "score": n}
        for n in (1, 2)
        for m in "ab"
    ]
    started.run("record", "p", file(scores))
    started.run("ingest", "p", file(["Why is it so?", "How is it done?"]))
    started.run("route", "p")
    for call in (
        "set create p s",
        "suite create s",
        "suite add s A p 1.0",
        "suite freeze s 1",
        "user add ann",
    ):
        started.run(*call.split())
    token = started.token()
    started.inject(NO_CONNECTIONS="1", HF_HUB_OFFLINE="1")
    url = started.serve("serve", "--no-worker")["url"]
    known = {"slug": "p", "version": "1.0", "new": "1.0", "suite": "s", "edition": "1"}
    known |= {"name": "ann", "prompt": "judge.en", "id": 1}
    settings = "\n".join(f'"path.{name}" = {json.dumps(value)}' for name, value in known.items())
    (started.folder / "schemathesis.toml").write_text(f"[parameters]\n{settings}\n")
    checks = "not_a_server_error,status_code_conformance,"
    checks += "content_type_conformance,response_schema_conformance"
    options = f"--checks {checks} --phases fuzzing --max-examples {EXAMPLES} --seed 1 --no-shrink"
    options += " --no-color --warnings off --suppress-health-check all --generation-database none"
    command = [Path(sys.executable).with_name("schemathesis"), "run", *options.split()]
    command += ["--max-redirects", "0", "--header", f"Authorization: Token {token}"]
    command += [f"{url}/api/v1/schema/?format=json"]
    ran = subprocess.run(command, cwd=started.folder, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout[-20_000:]
    assert int(re.search(r"Tested: (\d+)", ran.stdout)[1]) > 150
    assert started.sql("SELECT count(*) FROM benchwright_auditevent WHERE door = 'api'")[0][0] > 30
