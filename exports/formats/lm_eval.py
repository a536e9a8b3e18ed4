"""Tasks for lm-evaluation-harness. It has no judge, so they score all kinds but the open one."""

from pathlib import Path
from typing import Any

import yaml

from benchwright.items.kinds import JUDGED
from benchwright.notices import Notice
from exports.formats import shipping
from exports.formats.bundle import Bundle, json_line, write_lines, write_text
from exports.formats.item import DEV, Item

CARRIES = ("history",)

_SCORER = '''"""The functions that the tasks' YAML files name. README.md says how to run them."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent))

from {package}.exports.formats.scoring.harness import (
    overall,
    prepare,
    prepare_with_code,
    score,
    score_with_code,
    total,
)
'''
_WITH_CODE = "_with_code"


class _Function(str):
    """The name of a function in scorer.py."""


class _Dumper(yaml.SafeDumper):
    """Only a `_Function` gets the harness's tag, so no other text can name code."""


_Dumper.add_representer(
    _Function, lambda dumper, name: dumper.represent_scalar("!function", f"scorer.{name}")
)


def write(bundle: Bundle, folder: Path) -> None:
    bundle.warn_of_evidence()
    bundle.warn_of_history("lm-evaluation-harness")
    for split in bundle.splits:
        documents = (_document(bundle, item) for item in bundle.items(split))
        write_lines(folder / f"{split}.jsonl", documents)
        for with_code in {False, _tests_code(bundle, split)}:
            task = _task(bundle, split, with_code)
            text = yaml.dump(task, Dumper=_Dumper, sort_keys=False)
            write_text(folder / f"{task['task']}.yaml", text)
    sources = shipping.sources_of("exports.formats.scoring.harness")
    write_text(folder / "scorer.py", _SCORER.format(package=shipping.ship(sources, folder)))
    scored_kinds = bundle.all_kinds if bundle.references else []
    needs = shipping.requirements(sources.libraries, scored_kinds)
    write_text(folder / "requirements.txt", "\n".join([*needs, ""]))
    _warn(bundle)
    bundle.set_usage(*_usage(bundle))


def _document(bundle: Bundle, item: Item) -> dict[str, Any]:
    # All text: the harness takes a column's type from its first rows.
    names = ("question_id", "category", "subcategory", "reference")
    fields = {name: str(getattr(item, name)) for name in names}
    # Repeated inside JSON, since a column of answers such as 2026-01-02 is loaded as times.
    scoring = bundle.for_scorer(item) | {
        "question_id": item.question_id,
        "reference": item.reference,
        "references": bundle.references,
        "kinds_in_split": bundle.kinds[item.split],
    }
    return fields | {
        "question": item.prompt,
        "canary": bundle.canary,
        "scoring": json_line(scoring),
    }


def _tests_code(bundle: Bundle, split: str) -> bool:
    return bundle.references and "code" in bundle.kinds[split]


def _task_name(bundle: Bundle, split: str, with_code: bool) -> str:
    name = bundle.name if split == bundle.splits[0] else f"{bundle.name}_{split}"
    return name + _WITH_CODE if with_code else name


def _task(bundle: Bundle, split: str, with_code: bool) -> dict[str, Any]:
    suffix = _WITH_CODE if with_code else ""
    return {
        "task": _task_name(bundle, split, with_code),
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {each: f"{each}.jsonl" for each in bundle.splits}},
        "test_split": split,
        **({"fewshot_split": DEV} if DEV in bundle.splits else {}),
        "output_type": "generate_until",
        # Names of columns, so that no item is ever read as a template.
        "doc_to_text": "question",
        "doc_to_target": "reference",
        # By default it stops at the first blank line, or after 256 tokens.
        "generation_kwargs": {"until": [], "max_gen_toks": 2048, "do_sample": False},
        "unsafe_code": with_code,
        "process_docs": _Function(f"prepare{suffix}"),
        "process_results": _Function(f"score{suffix}"),
        "metric_list": _metrics(bundle.kinds[split]),
        "metadata": {"version": bundle.record["version"]},
    }


def _metrics(kinds: list[str]) -> list[dict[str, Any]]:
    """The harness reports only those for which the scorer gives a value."""
    shares = ["exact_match", *(f"exact_match_{kind}" for kind in kinds if kind not in JUDGED)]
    rows = [(name, "mean", True) for name in shares]
    rows.append(("overall", _Function("overall"), True))
    rows += [(name, _Function("total"), False) for name in ("failed", "unscored")]
    return [
        {"metric": name, "aggregation": aggregation, "higher_is_better": higher_is_better}
        for name, aggregation, higher_is_better in rows
    ]


def _warn(bundle: Bundle) -> None:
    if not bundle.references:
        bundle.warn(Notice("Without references, the harness collects the answers and scores none"))
        return
    if bundle.has_judged:
        bundle.warn(
            Notice(
                "The harness has no judge: it leaves open questions unscored, and gives a "
                "split that has any no overall score. The format inspect scores them"
            )
        )
    unsafe = [
        _task_name(bundle, split, True) for split in bundle.splits if _tests_code(bundle, split)
    ]
    if unsafe:
        bundle.warn(
            Notice("Code is tested only with --confirm_run_unsafe_code, and in the tasks"), *unsafe
        )


def _usage(bundle: Bundle) -> list[str]:
    lines = [shipping.INSTALLING, "pip install -r requirements.txt"]
    for split in bundle.splits:
        with_code = _tests_code(bundle, split)
        command = f"lm_eval --include_path . --tasks {_task_name(bundle, split, with_code)}"
        if with_code:
            command += " --confirm_run_unsafe_code"
        lines += [f"# The {split} split:", f"{command} --model MODEL"]
    lines += [
        "# For a chat model, add --apply_chat_template.",
        "# To keep the answers, add --log_samples --output_path FOLDER.",
    ]
    if bundle.references and bundle.checked_kinds:
        lines += [
            "# `exact_match` is the share of right answers, by Benchwright's rules for each kind.",
            "# `overall` is the leaderboard's with no examples: a mean of groups, out of 10.",
            "# An empty or answerless reply is wrong, and counts in `failed`. The harness does not",
            "# say which replies it cut off, so those are marked as they stand.",
        ]
    if any(_tests_code(bundle, split) for split in bundle.splits):
        lines += [
            "# The model's code runs in bubblewrap where that works, and else with NO sandbox.",
            "# Java needs a JDK and JUnit: apt install default-jdk-headless junit4 junit5",
            f"# A task without {_WITH_CODE} runs no code, and leaves those items unscored.",
        ]
    return lines
