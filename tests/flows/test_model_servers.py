import json
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.model_server import says
from tests.support import item

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def transformers_serve(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = probe.getsockname()
    call = [Path(sys.executable).with_name("transformers"), "serve", SMOL]
    call += ["--host", address[0], "--port", str(address[1]), "--device", "cpu"]
    log, deadline = tmp_path / "serve.log", time.monotonic() + 300
    with log.open("w") as out, subprocess.Popen(call, stdout=out, stderr=out) as process:
        try:
            while True:
                with socket.socket() as client:
                    if client.connect_ex(address) == 0:
                        break
                assert process.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield "http://{}:{}/v1".format(*address)
        finally:
            process.kill()


def test_a_real_server_answers_streamed_and_not(transformers_serve, cli, load, project):
    load(
        {"question": "What is the capital of France?", "reference": "Paris"},
        {"question": "What is the capital of France's overseas Mayotte?", "reference": "Mamoudzou"},
        {"question": "Explain in full how a steam engine works.", "reference": "By steam."},
    )
    remote = ("--url", transformers_serve, "--remote-name", SMOL, "--concurrency", 1)
    cli("model", "add", "plain", *remote, "--max-tokens", 32)
    cli("model", "add", "streamed", *remote, "--max-tokens", 32, "--stream")
    assert "Paris" in cli("model", "test", "plain", "--json").json["answer"]

    call = ("difficulty", "p", "--models", "plain,streamed", "--json")
    result = cli(*call).json
    assert result["calls"] == {"plain": 3, "streamed": 3}
    assert result["unscored"] >= 1
    easy, _hard, long = cli("queries", "p").rows
    assert easy["difficulty"] < 0.05
    assert long["stage"] == "unscored"
    failures = cli("replies", "p", "--json").json["failures"]
    assert {failure["status"] for failure in failures} == {"cut_off"}
    assert all(answer.input_tokens and answer.output_tokens for answer in project.answers.all())


@pytest.mark.parametrize(("ending", "most_lost"), [(signal.SIGINT, 0), (signal.SIGKILL, 8)])
def test_an_ended_process_pays_again_only_for_calls_in_flight(
    product, started, server, ending, most_lost
):
    (product.folder / "log.jsonl").write_text("\n".join(json.dumps(item(n)) for n in range(120)))
    product.run("ingest", "p", "log.jsonl")
    server.add(product.run, "m", "--concurrency", 4)
    server.script = lambda call: says("4", delay=0.1)
    call = ("difficulty", "p", "--models", "m", "--json")
    process = product.start(*call)
    product.wait_for("SELECT count(*) FROM curation_answer")
    process.send_signal(ending)
    process.wait()
    assert len(server.calls) < 120
    product.end_leases()

    assert product.run(*call).json["kept"] == 60
    assert 120 <= len(server.calls) <= 120 + most_lost
