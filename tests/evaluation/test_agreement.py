import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from evaluation.agreement import bias
from evaluation.agreement.correlation import Point, coefficients
from tests.support import item


@pytest.fixture
def agreement(cli):
    def run(rater, *options):
        text = cli("agreement", "p", "--rater", rater, "--against", "human", "--json", *options).out
        assert "NaN" not in text
        return json.loads(text)

    return run


def test_gpt_4_against_people_gives_the_published_figures(project, cli, data, agreement, cora):
    cli("ingest", "p", data / "llmeval2/questions.jsonl")
    cli("record", "p", data / "llmeval2/ratings.csv", data / "llmeval2/answers.jsonl.gz")
    found = agreement("gpt-4")
    text = {"pearson": 0.5954, "spearman": 0.5879, "kendall": 0.5778, "n": 289}
    assert found["text"] == pytest.approx(text, abs=0.0001)
    system = {"pearson": 0.9793, "spearman": 0.9049, "kendall": 0.7757, "n": 20}
    assert found["system"] == pytest.approx(system, abs=0.0001)
    assert found["self_bias"]["model"] == "GPT4"
    assert "0.595" in cora.page("/p/p/judges/")


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=2, max_size=12))
def test_the_coefficients_are_scipys(pairs):
    one, other = zip(*pairs, strict=True)
    if len(set(one)) == 1 or len(set(other)) == 1:
        assert coefficients(pairs) is None
    else:
        theirs = [f(one, other)[0] for f in (stats.pearsonr, stats.spearmanr, stats.kendalltau)]
        assert coefficients(pairs) == pytest.approx(theirs, abs=1e-9)


@pytest.mark.parametrize(
    ("judged", "note"),
    [
        ({"a": [5, 5], "b": [5, 5]}, "No text level"),
        ({"a": [1, 9]}, "No system level"),
        ({"a": [None, None, 3], "b": [None, None, 4]}, "no answer in common"),
    ],
)
def test_too_little_gives_a_note_and_no_figure(squares, record, agreement, cora, judged, note):
    record("human", a=[1, 2], b=[8, 9])
    record("j", **judged)
    found = agreement("j")
    assert found["text"] == {"pearson": None, "spearman": None, "kendall": None, "n": 0}
    assert note in " ".join(found["notes"])
    assert note in cora.page("/p/p/judges/?rater=j")


def test_an_unknown_rater_is_refused_with_the_known(squares, record, cli):
    record("j", a=[1])
    assert "These have: j" in cli("agreement", "p", "--rater", "j", status=1).err


def test_biases_are_found_beyond_quality():
    random = np.random.default_rng(0)
    quality = random.uniform(1, 9, (200, 5))
    # Better answers are longer, which is no bias.
    lengths = np.exp(quality / 3 + random.normal(4, 0.5, quality.shape)).astype(int)
    fair = quality + random.normal(0, 0.5, quality.shape)

    def points(judged):
        return [Point(q, f"GPT{m}", s, quality[q, m]) for (q, m), s in np.ndenumerate(judged)]

    def length_bias(judged):
        return bias.toward_length(points(judged), list(lengths.ravel()))["correlation"]

    assert abs(length_bias(fair)) < 0.1 < 0.5 < length_bias(fair + np.log(lengths))
    vain = points(fair + np.array([0, 0, 0, 0, 1.5]))
    assert bias.toward_itself(vain, ["openai/gpt-4"])["points"] == pytest.approx(1.5, abs=0.15)
    assert bias.toward_itself(vain, ["claude"]) is None


@pytest.fixture
def rated(adopt, cli, file):
    """These people prefer a wrong sum to a right one, which builtin cannot know."""
    numbers = range(2, 42)
    adopt("1.0", *map(item, numbers))
    rows = [
        {"question_id": f"q{n}", "model_id": model, "answer": f"It is {value}.", "rater": "human"}
        | {"score": score}
        for n in numbers
        for model, value, score in (("good", n * n, 2), ("bad", n * n + 1, 9))
    ]
    cli("record", "p", file(rows))


def test_a_judge_is_tabled_with_and_without_the_reference(rated, models, cli, cora, agreement):
    score = "judge", "score", "p", "judge", "--sample", 3, "--json"
    assert cli(*score, "--dry-run").json["calls"] == {"judge": 6}
    cli(*score)
    cli(*score, "--without-reference")
    assert ["<reference_answer>" in call.prompt for call in models.calls] == [True] * 6 + [
        False
    ] * 6
    rows = cora.get("projects/p/agreement/")["judges"]
    assert [(r["without_reference"], r["text"]["pearson"]) for r in rows] == [
        (False, -1),
        (True, None),
    ]
    assert (
        abs(agreement("judge")["worst"][0]["rater"] - agreement("judge")["worst"][0]["against"])
        == 7
    )


def test_a_fitted_judge_learns_and_builtin_does_not(rated, cli, agreement, board):
    before = agreement("builtin")
    found = cli("judge", "fit", "p", "ours", "--json").json
    assert (found["builtin"]["text"]["pearson"], found["fitted"]["text"]["pearson"]) == (-1, 1)
    assert found["questions"] + found["held_out"] == 40
    assert agreement("builtin") == before
    assert agreement("ours")["text"]["n"] == found["held_out"] == found["fitted"]["text"]["n"]
    cli("evaluate", "p", "1.0", "--models", "good,bad", "--judge", "ours")
    assert board("--judge", "ours")["models"][0]["model"] == "bad"
    for name in ("ours", "builtin", "human"):
        assert "choose a new name" in cli("judge", "fit", "p", name, status=1).err
    assert "not to the builtin" in cli("judge", "fit", "p", "x", "--to", "ours", status=1).err


def test_too_few_ratings_are_refused(squares, record, cli):
    record("human", a=[1, 2], b=[8, 9])
    assert "has 4 to 2" in cli("judge", "fit", "p", "ours", status=1).err


def test_training_data_is_chats_split_by_question(rated, models, cli, tmp_path, cora):
    cli("judge", "score", "p", "judge")
    counts = cli("judge", "data", "p", "--out", tmp_path / "out", "--json").json
    parts = [
        [
            json.loads(line)["messages"]
            for line in (tmp_path / "out" / name).read_text().splitlines()
        ]
        for name in counts["files"]
    ]
    assert [len(part) for part in parts] == [counts["train"], counts["validation"]]
    assert counts["train"] + counts["validation"] == 160
    asked = [{m[0]["content"].split("<user_question>")[1][:20] for m in part} for part in parts]
    assert all(asked)
    assert not asked[0] & asked[1]
    replies = {messages[1]["content"] for messages in parts[0]}
    assert '{"Overall Score": 9}' in replies
    assert any(reply.startswith("The reference says") for reply in replies)
    assert "exists" in cli("judge", "data", "p", "--out", tmp_path / "out", status=1).err
    assert b"".join(cora.client.get("/api/v1/projects/p/judges/data/")).startswith(b"PK")
