"""Exports, run by the tools that they are for. Each tool is started once, as that takes long."""

import json
import os
import re
import subprocess
from pathlib import Path
from unittest.mock import ANY

import pytest

from tests.exports.support import AWKWARD, EVIDENCES, MIXED
from tests.model_server import by_keyword, says

pytestmark = [pytest.mark.consumers, pytest.mark.usefixtures("awkward")]

PYTHON = Path(__file__).parents[2] / ".venv-consumers/bin/python"
QUESTIONS = [item["question"] for item in AWKWARD[:3]]
# What each model replies to each item. The judge gives an open answer the score that is in it.
REPLIES = {
    "right": {
        **dict.fromkeys(["zh", "poem", "why", "sky", "sea"], "Worth 10."),
        "sum": "<think>Final answer: 0</think>Multiply it out.\n\nFinal answer: 1 + 2x + x^2",
        "day": "Add a day.\nFinal answer: the second",
        "red": "B",
        "twice": "Here:\n```python\ndef twice(n):\n    return n + n\n```",
        "dev": "Final answer: 2026-03-02",
    },
    "wrong": {
        **dict.fromkeys(["zh", "poem", "why", "sky", "sea"], "Worth 1."),
        "sum": "Final answer: x^2 + 1",
        "day": "Final answer: 2026-01-03",
        "red": "A",
        "twice": "```python\ndef twice(n):\n    return n\n```",
        "dev": "Final answer: 2026-03-03",
    },
    "uneven": {
        "zh": 'Worth 7. {"综合得分": 10}',
        "poem": "Worth 4, once reminded.",
        "why": "The judge cannot say.",
        "sky": "Worth 9, but cut off",
        "sea": "",
        "sum": "Final answer: (1+x)(x+1)",
        "day": "Final answer: 2026-01-02",
        "red": "Hmm.",
        "twice": "It is easy.",
        "dev": "",
    },
}
_REPLYING = """
def reply_to(model, prompt):
    (text,) = [text for question, text in given["replies"][model].items() if question in prompt]
    return text
"""
_INSPECT = """
import inspect_ai
from inspect_ai.model import GenerateConfig, ModelOutput, ModelUsage, get_model

temperatures = {}

def output_of(text):
    output = ModelOutput.from_content("mock", text, "max_tokens" if "cut off" in text else "stop")
    # With no usage, the mock would download a tokenizer to count it.
    output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
    return output

def grade(messages, tools, choice, config):
    # A prompt that our own judge was not sent has no verdict.
    return output_of(given["verdicts"][messages[0].text])

def run(folder, model, temperature=None, **arguments):
    def answer(messages, tools, choice, config):
        temperatures[messages[0].text] = config.temperature
        return output_of(reply_to(model, messages[0].text) if model else "Anything.")

    temperatures.clear()
    config = GenerateConfig(temperature=temperature)
    (log,) = inspect_ai.eval(
        folder + "/task.py",
        model=get_model("mockllm/model", config=config, custom_outputs=answer),
        model_roles={"grader": get_model("mockllm/judge", custom_outputs=grade)},
        task_args=arguments,
        display="none",
    )
    assert log.status == "success", log.error
    figures = {"temperatures": dict(temperatures)}
    for score in log.results.scores:
        figures["unscored"] = score.unscored_samples
        figures |= {name: metric.value for name, metric in score.metrics.items()}
    return figures

result = {model: run(given["mixed"], model, sandbox="local") for model in given["replies"]}
result["no sandbox"] = run(given["mixed"], "right")
result["dev"] = run(given["mixed"], "right", temperature=0.5, split="dev")
result["hidden"] = run(given["hidden"], None)
"""
_HARNESS = """
import os
import lm_eval
from lm_eval.models.dummy import DummyLM
from lm_eval.tasks import TaskManager

def run(folder, task, model, **options):
    asked = []

    class Model(DummyLM):
        def generate_until(self, requests):
            asked.extend(request.args for request in requests)
            return [reply_to(model, prompt) if model else "Anything." for prompt, _ in asked]

    os.chdir(folder)
    tasks = TaskManager(include_path=".", include_defaults=False)
    try:
        ran = lm_eval.simple_evaluate(Model(), tasks=[task], task_manager=tasks, **options)
    except ValueError as error:
        return str(error)
    # As --log_samples and the printed table do.
    json.dumps(ran["samples"])
    lm_eval.utils.make_table(ran)
    metrics = ran["results"][task].items()
    figures = {k[:-5]: v for k, v in metrics if k.endswith(",none") and "stderr" not in k}
    return figures if model else [figures, asked]

result = {
    model: run(given["checked"], "p_3_0_with_code", model, confirm_run_unsafe_code=True)
    for model in given["replies"]
}
result["no consent"] = run(given["checked"], "p_3_0_with_code", "right")
result["no code"] = run(given["checked"], "p_3_0", "right")
result["mixed"] = run(given["mixed"], "p_2_0", "right")
result["dev"] = run(given["mixed"], "p_2_0_dev", "right")
result["open"] = run(given["open"], "p_1_0", None)
result["hidden"] = run(given["hidden"], "p_2_0", None)
"""


@pytest.fixture
def consume(tmp_path):
    """Run a program in the export's folder, and return the JSON on its last line."""
    if not PYTHON.exists():
        pytest.skip("`make test-consumers` installs the tools")
    homes = dict.fromkeys(("HF_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"), str(tmp_path / "cache"))
    environment = {**os.environ, **homes, "HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    # An export must run where Benchwright cannot be imported.
    environment.pop("PYTHONPATH", None)

    def run(folder, program, **given):
        questions = {item["id"]: item["question"] for item in MIXED}
        given["replies"] = {
            model: {questions[id]: text for id, text in own.items()}
            for model, own in REPLIES.items()
        }
        reading = "import json, sys\ngiven = json.loads(sys.argv[1])"
        script = "\n".join([reading, _REPLYING, program, "print(json.dumps(result))"])
        command = [PYTHON, "-c", script, json.dumps(given, default=str)]
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, timeout=480
        )
        assert done.returncode == 0, done.stderr[-4000:]
        return json.loads(done.stdout.splitlines()[-1])

    return run


@pytest.fixture
def mixed(cli, adopt, awkward):
    cli("taxonomy", "load", "p", "alignbench")
    adopt("2.0", *MIXED)


@pytest.fixture
def our_standing(cli, server):
    """Evaluate the uneven model here, and return its row of the leaderboard."""

    def reply(call):
        if call.model == "judge":
            worth = re.search(r"Worth (\d+)", call.prompt)
            forgets = "once reminded" in call.prompt and "Note: your last line" not in call.prompt
            if not worth or forgets:
                return says("Hard to say.")
            return says(f'{{"Overall Score": {worth[1]}}}')
        (id,) = (item["id"] for item in MIXED if item["question"] in call.prompt)
        text = REPLIES[call.model][id]
        return says(text, "length" if "cut off" in text else "stop")

    def run(version, *others):
        server.script = reply
        models = ["uneven", *others]
        for name in ("judge", *models):
            server.add(cli, name)
        cli("evaluate", "p", version, "--models", ",".join(models), "--judge", "judge")
        board = cli("leaderboard", "p", version, "--judge", "judge", "--json").json
        (standing,) = (each for each in board["models"] if each["model"] == "uneven")
        return standing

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


@pytest.mark.usefixtures("mixed")
def test_inspect_gives_the_leaderboards_figures(
    export, consume, cli, file, server, our_standing, tmp_path
):
    # The judge gets the project's newest prompt, and the rubric that the release was made with.
    prompt = "Grade {{ answer }} for {{ question }} on\n{{ dimensions }}\n'''\"\"\"{{ verdict }}"
    cli("prompt", "set", "p", "judge.en", file(prompt, "prompt.txt"))
    rubric = 'default = ["a"]\n[dimensions.a]\nname = "Later"\nmeaning = "Not the release\'s"'
    cli("prompt", "set", "p", "rubric", file(rubric, "rubric.toml"))
    ours = our_standing("2.0", "right", "wrong")
    verdicts = {
        call.prompt: server.script(call).body["choices"][0]["message"]["content"]
        for call in server.to("judge")
    }
    folders = {
        "mixed": export("inspect", version="2.0")[0].name,
        "hidden": export("inspect", "--no-references")[0].name,
    }
    ran = consume(tmp_path, _INSPECT, verdicts=verdicts, **folders)

    accuracies = ["accuracy_short", "accuracy_choice", "accuracy_code"]
    assert [ran["right"][name] for name in ("overall", *accuracies)] == [10, 1, 1, 1]
    assert [ran["wrong"][name] for name in accuracies] == [0, 0, 0]
    assert ran["wrong"]["overall"] == pytest.approx(1 / 3)
    assert (ran["right"]["unscored"], ran["wrong"]["unscored"], ran["wrong"]["failed"]) == (0, 0, 0)

    expected = {name: ours[name] for name in ("overall", "overall_answered", "failed", "unscored")}
    expected |= {f"group: {name}": mean for name, mean in ours["groups"].items()}
    expected |= {f"category: {name}": mean for name, mean in ours["categories"].items()}
    assert {name: round(ran["uneven"][name], 4) for name in expected} == expected
    assert (ours["failed"], ours["unscored"], len(ours["groups"])) == (4, 1, 2)
    asked = {call.prompt: call.body["temperature"] for call in server.to("uneven")}
    assert ran["uneven"]["temperatures"] == asked

    assert (ran["no sandbox"]["unscored"], ran["no sandbox"]["accuracy_short"]) == (1, 1)
    assert not {"overall", "accuracy_code"} & ran["no sandbox"].keys()
    assert (ran["dev"]["overall"], *ran["dev"]["temperatures"].values()) == (10, 0.5)
    assert ran["hidden"] == {"temperatures": dict.fromkeys(QUESTIONS, ANY)}


def test_inspect_scores_by_criteria(export, consume, cli, adopt, server, tmp_path):
    points = {"Says Worth": 3, "Says 10": 4, "Says 1": -5}
    criteria = [{"text": text, "points": each} for text, each in points.items()]
    adopt("2.0", *({**item, "criteria": criteria} for item in MIXED[:2]), MIXED[2])

    def reply(call):
        if call.model != "judge":
            return says(REPLIES[call.model]["why"])
        return by_keyword(call) if "<criterion>" in call.prompt else says("[[1]]")

    server.script = reply
    for name in ("judge", "right", "wrong"):
        server.add(cli, name)
    cli("evaluate", "p", "2.0", "--models", "right,wrong", "--judge", "judge")
    board = cli("leaderboard", "p", "2.0", "--judge", "judge", "--json").json
    verdicts = {
        call.prompt: reply(call).body["choices"][0]["message"]["content"]
        for call in server.to("judge")
    }
    program = _INSPECT.partition("result = ")[0]
    program += "result = [run(given['export'], model)['overall'] for model in ('right', 'wrong')]"
    folder = export("inspect", version="2.0")[0].name
    theirs = consume(tmp_path, program, verdicts=verdicts, export=folder)
    assert [round(each, 4) for each in theirs] == [row["overall"] for row in board["models"]]
    assert theirs[0] > theirs[1] == 0


@pytest.mark.usefixtures("mixed")
def test_the_harness_scores_all_but_open_questions(export, consume, adopt, our_standing, tmp_path):
    adopt("3.0", *MIXED[5:])
    ours = our_standing("3.0")
    folders = {
        "open": export("lm-eval")[0],
        "mixed": export("lm-eval", version="2.0")[0],
        "hidden": export("lm-eval", "--no-references", version="2.0")[0],
        "checked": export("lm-eval", version="3.0")[0],
    }
    ran = consume(tmp_path, _HARNESS, **folders)

    shares = ["exact_match", "exact_match_short", "exact_match_choice", "exact_match_code"]
    assert ran["right"] == {**dict.fromkeys(shares, 1), "overall": 10, "failed": 0, "unscored": 0}
    assert ran["wrong"] == {**dict.fromkeys(shares, 0), "overall": 0, "failed": 0, "unscored": 0}
    assert (ran["uneven"]["overall"], ran["uneven"]["failed"]) == (ours["overall"], ours["failed"])
    assert (ours["overall"], ours["failed"]) == (3.75, 2)

    assert "marked as unsafe" in ran["no consent"]
    assert ran["no code"] == {**dict.fromkeys(shares[:3], 1), "failed": 0, "unscored": 1}
    assert ran["mixed"] == {**dict.fromkeys(shares[:3], 1), "failed": 0, "unscored": 6}
    assert ran["dev"] == {"exact_match": 1, "overall": 10, "failed": 0, "unscored": 0}
    assert ran["hidden"][0] == {"unscored": 9}
    figures, asked = ran["open"]
    assert figures == {"unscored": 3}
    assert [prompt for prompt, _settings in asked] == QUESTIONS
    assert (asked[0][1]["until"], asked[0][1]["max_gen_toks"]) == ([], 2048)


def test_inspect_sends_a_conversation_as_our_panel_got_it(data, cli, server, consume, tmp_path):
    cli("init", "q")
    log = data / "conversations/multichallenge.jsonl"
    cli("adopt", "q", "1.0", log)
    server.add(cli, "m")
    cli("evaluate", "q", "1.0", "--models", "m", status=(0, 1))
    cli("export", "q", "1.0", "--out", tmp_path / "chats", "--format", "inspect", "--no-references")
    program = """
import inspect_ai
from inspect_ai.model import ModelOutput, ModelUsage, get_model

result = []

def answer(messages, tools, choice, config):
    result.append([{"role": each.role, "content": each.text} for each in messages])
    output = ModelOutput.from_content("mock", "Anything.")
    output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
    return output

inspect_ai.eval("task.py", model=get_model("mockllm/model", custom_outputs=answer), display="none")
"""
    theirs = consume(tmp_path / "chats", program)
    ours = [call.body["messages"] for call in server.calls]
    logged = [json.loads(line)["CONVERSATION"] for line in log.read_bytes().splitlines()]
    assert len(ours) == 137
    assert sorted(theirs, key=str) == sorted(ours, key=str) == sorted(logged, key=str)
