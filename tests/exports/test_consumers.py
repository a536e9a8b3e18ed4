"""Exports, loaded by the tools that they are for."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.exports.support import AWKWARD, EVIDENCES

pytestmark = [pytest.mark.consumers, pytest.mark.usefixtures("awkward")]

PYTHON = Path(__file__).parents[2] / ".venv-consumers/bin/python"
QUESTIONS = [item["question"] for item in AWKWARD[:3]]


@pytest.fixture
def consume(tmp_path):
    """Run a program in the export's folder, and return the JSON on its last line."""
    if not PYTHON.exists():
        pytest.skip("`make test-consumers` installs the tools")
    homes = dict.fromkeys(("HF_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"), str(tmp_path / "cache"))
    environment = {**os.environ, **homes, "HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)

    def run(folder, program):
        command = [PYTHON, "-c", f"import json\n{program}\nprint(json.dumps(result))"]
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, timeout=480
        )
        assert done.returncode == 0, done.stderr[-4000:]
        return json.loads(done.stdout.splitlines()[-1])

    return run


def test_datasets_and_mlcroissant_read_the_records(export, consume):
    program = """
import datasets, mlcroissant, os
result = {name: list(split) for name, split in datasets.load_dataset(os.getcwd()).items()}
records = mlcroissant.Dataset("croissant.json").records("test")
result["croissant"] = [record["test/question"].decode() for record in records]
"""
    read = consume(export("huggingface")[0], program)
    assert read.keys() == {"test", "dev", "croissant"}
    assert [row["question"] for row in read["test"]] == read["croissant"] == QUESTIONS
    assert (read["test"][1]["question_id"], read["test"][1]["evidences"]) == ("a-1", EVIDENCES)


@pytest.mark.parametrize("options", [[], ["--no-references"]])
def test_inspect_runs_the_task(export, consume, options):
    program = """
import inspect_ai
from inspect_ai.model import ModelOutput, ModelUsage, get_model
def reply(*asked):
    # With no usage, the mock would download a tokenizer to count it.
    output = ModelOutput.from_content("mock", "GRADE: C")
    output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
    return output
model = get_model("mockllm/model", custom_outputs=reply)
(log,) = inspect_ai.eval("task.py", model=model, display="none")
result = [log.status, {s.input: [x.value for x in (s.scores or {}).values()] for s in log.samples}]
"""
    scores = dict.fromkeys(QUESTIONS, [] if options else ["C"])
    assert consume(export("inspect", *options)[0], program) == ["success", scores]


@pytest.mark.parametrize("options", [[], ["--no-references"]])
def test_the_harness_runs_the_task(export, consume, options):
    program = """
import lm_eval
from lm_eval.tasks import TaskManager
tasks = TaskManager(include_path=".", include_defaults=False)
run = lm_eval.simple_evaluate("dummy", tasks=["p_1_0"], task_manager=tasks, bootstrap_iters=0)
result = [[*sample["arguments"][0], sample["target"]] for sample in run["samples"]["p_1_0"]]
"""
    samples = consume(export("lm-eval", *options)[0], program)
    assert [prompt for prompt, _settings, _target in samples] == QUESTIONS
    assert (samples[0][1]["until"], samples[0][1]["max_gen_toks"]) == ([], 2048)
    assert samples[1][2] == ("" if options else "[1, 'wombat']")
