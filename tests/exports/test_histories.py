"""An item's history in releases, diffs, exports and submissions."""

import json

import pytest
from pyarrow import parquet

from exports.models import Release
from tests.model_server import says
from tests.support import chat

HISTORY = chat("I have 18 eggs.", "Noted.", system="Be brief.")
ITEMS = [
    {"id": 1, "history": HISTORY, "question": "How many dozen?", "reference": "1.5"},
    {"id": 2, "question": "Why is the sky blue?", "reference": "Scattering."},
]


@pytest.fixture(autouse=True)
def release(adopt):
    return adopt("1.0", *ITEMS).json


def test_it_is_hashed_and_a_change_to_it_must_be_scored_again(release, adopt, cli, cora):
    trimmed = adopt("1.1", ITEMS[0] | {"history": HISTORY[1:]}, ITEMS[1]).json
    assert trimmed["sha256"] != release["sha256"]
    assert cli("diff", "p", "1.0", "1.1", "--json").json["rescore"] == [1]
    assert "<del>System prompt: Be brief." in cora.page("/p/p/releases/1.0/diff/1.1/")


@pytest.mark.parametrize(
    ("format", "name"),
    [
        ("alignbench", "p-1.0.jsonl"),
        ("csv", "p-1.0.csv"),
        ("xlsx", "p-1.0.xlsx"),
        ("huggingface", "data/test.parquet"),
        ("inspect", "test.jsonl"),
    ],
)
def test_an_export_is_adopted_back_with_it(format, name, export, cli):
    out, _warnings = export(format)
    cli("init", "q")
    cli("adopt", "q", "1.0", out / name)
    items = list(Release.objects.get(project__slug="q").all_items())
    assert [item.history for item in items] == [HISTORY, []]
    assert items[0].question == "How many dozen?"


def test_each_format_has_it_in_its_own_form_or_says_that_it_cannot(export, cli):
    out, warnings = export("alignbench")
    assert "do not read `history`" in warnings
    assert cli("verify", out, "--json").json["content_checked"]
    assert "Items with earlier messages" in (out / "README.md").read_text()
    table = parquet.read_table(export("huggingface")[0] / "data/test.parquet")
    assert table["history"].to_pylist() == [HISTORY, []]
    out, warnings = export("inspect", "--no-references")
    sample = json.loads((out / "test.jsonl").read_text().split("\n")[0])
    assert sample["input"] == [*HISTORY, *chat("How many dozen?")]
    assert "history" not in warnings
    files = {"mt-bench": "question.jsonl", "lm-eval": "test.jsonl", "opencompass": "p-1.0.json"}
    for format, name in files.items():
        out, warnings = export(format)
        assert "takes no earlier messages" in warnings
        assert "The items are: 1." in warnings
        assert "I have 18 eggs.\\n</message>" in (out / name).read_text()


def test_evaluated_models_submitters_and_raters_get_it(cli, server, file, cora, ann):
    server.add(cli, "m")
    server.script = lambda call: says("1.5")
    cli("evaluate", "p", "1.0", "--models", "m")
    assert [*HISTORY, *chat("How many dozen?")] in [call.body["messages"] for call in server.calls]
    answers = file([{"question_id": number, "answer": "1.5"} for number in (1, 2)])
    report = cli("submission", "add", "p", "1.0", answers, "--model", "s", "--json").json
    shown = {
        row["question_id"]: row["history"]
        for row in cora.get(f"projects/p/submissions/{report['id']}/")["answers"]
    }
    assert shown == {1: HISTORY, 2: []}
