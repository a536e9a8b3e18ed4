"""Samples for Inspect AI, and a task that scores them as a leaderboard does."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from benchwright.notices import Notice
from exports.formats import shipping
from exports.formats.bundle import Bundle, Judging, write_json, write_lines, write_text
from exports.formats.item import Item

CARRIES = ("history", "criteria")

# No text of a user's goes in here: names and prompts are in scoring.json.
_TASK = '''"""A benchmark made with Benchwright. README.md says how to run it."""

import sys
from pathlib import Path

from inspect_ai import task

FOLDER = Path(__file__).resolve().parent
sys.path.append(str(FOLDER))

from {package}.exports.formats.scoring.inspect_task import make_task


@task
def benchmark(split="{split}", sandbox=None, score_cut_off=False):
    return make_task(FOLDER, split, sandbox, score_cut_off)
'''
_DOCKERFILE = """# The sandbox that code is tested in. Add the libraries that the items import.
FROM python:3.12-slim-bookworm
RUN pip install --no-cache-dir {libraries}
"""
_JAVA = """RUN mkdir -p /usr/share/man/man1 && apt-get update \\
    && apt-get install -y --no-install-recommends default-jdk-headless junit4 junit5
"""
# The oldest that the task is tested with.
_INSPECT = "inspect-ai>=0.3.298"
# The temperatures that `evaluate` asks at, unless a model has its own.
_EXACT_CATEGORIES = {"数学计算", "逻辑推理", "基本任务", "中文理解", "专业能力"}
_GREEDY_TEMPERATURE = 0.0
_EXACT_TEMPERATURE = 0.1
_OTHER_TEMPERATURE = 0.7


def write(bundle: Bundle, folder: Path) -> None:
    judging = bundle.judging()
    for split in bundle.splits:
        samples = (_sample(bundle, item, judging) for item in bundle.items(split))
        write_lines(folder / f"{split}.jsonl", samples)
    scored_kinds = bundle.all_kinds if bundle.references else []
    judge = {}
    if bundle.references and bundle.has_judged:
        judge = {name: value for name, value in asdict(judging).items() if name != "chinese"}
        if "criteria" not in bundle.columns:
            del judge["criterion_prompts"]
    settings = {
        "name": bundle.name,
        "version": bundle.record["version"],
        "references": bundle.references,
        "kinds": bundle.kinds,
        "judge": judge,
    }
    write_json(folder / "scoring.json", settings)
    sources = shipping.sources_of("exports.formats.scoring.inspect_task")
    package = shipping.ship(sources, folder)
    write_text(folder / "task.py", _TASK.format(package=package, split=bundle.splits[0]))
    needs = shipping.requirements(sources.libraries - {"inspect_ai"}, scored_kinds)
    write_text(folder / "requirements.txt", "\n".join([_INSPECT, *needs, ""]))
    if "code" in scored_kinds:
        write_text(folder / "Dockerfile", _dockerfile(bundle))
        bundle.warn(
            Notice(
                "Inspect tests code only in a sandbox: without `-T sandbox=docker`, items of "
                "code are unscored and there is no overall score"
            )
        )
    if not bundle.references:
        bundle.warn(Notice("Without references, Inspect collects the answers and scores none"))
    bundle.set_usage(*_usage(bundle, scored_kinds, judging))


def _sample(bundle: Bundle, item: Item, judging: Judging) -> dict[str, Any]:
    metadata = bundle.for_scorer(item)
    metadata["language"] = "zh" if str(item.question_id) in judging.chinese else "en"
    metadata["temperature"] = _temperature(bundle, item)
    metadata["canary"] = bundle.canary
    sample: dict[str, Any] = {
        "id": item.question_id,
        "input": item.messages().compact(),
        "metadata": metadata,
    }
    if bundle.references:
        sample["target"] = item.reference
        metadata["evidences"] = item.evidences
    return sample


def _temperature(bundle: Bundle, item: Item) -> float:
    if not (item.needs_judge and bundle.follows_alignbench):
        return _GREEDY_TEMPERATURE
    return _EXACT_TEMPERATURE if item.category in _EXACT_CATEGORIES else _OTHER_TEMPERATURE


def _dockerfile(bundle: Bundle) -> str:
    libraries = shipping.sources_of("exports.formats.scoring.unconfined").libraries
    text = _DOCKERFILE.format(libraries=" ".join(shipping.requirements(libraries, ["code"])))
    if any(item.payload.get("language") == "java" for item in bundle.items()):
        return text + _JAVA
    return text


def _usage(bundle: Bundle, scored_kinds: list[str], judging: Judging) -> list[str]:
    command = "inspect eval task.py --model MODEL"
    if bundle.references and bundle.has_judged:
        command += " --model-role grader=JUDGE"
    if "code" in scored_kinds:
        command += " -T sandbox=docker"
    lines = [shipping.INSTALLING, "pip install -r requirements.txt", command]
    for split in bundle.splits[1:]:
        lines.append(f"# For the {split} split, add: -T split={split}")
    if scored_kinds:
        lines += [
            "# `overall` is the leaderboard's: the mean of groups of categories, out of 10.",
            "# An empty, cut-off or answerless reply gets the lowest score; see `failed`.",
            "# To have cut-off text scored as it stands, add: -T score_cut_off=true",
        ]
    if bundle.references and bundle.has_judged:
        lines += [
            f"# The judge's prompts are in scoring.json: {judging.versions}.",
            "# Scores compare only under one judge. A verdict that cannot be read is unscored.",
        ]
    return lines
