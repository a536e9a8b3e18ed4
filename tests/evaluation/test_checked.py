"""Runs on the kinds of item that a machine checks."""

import csv
import io
import json
import re
from collections import Counter

import pytest

from evaluation.leaderboard.checked import pass_at
from tests.model_server import fails, says
from tests.support import finish_jobs

TESTS = "def test_it():\n    assert double(2) == 4 and double(3) == 6\n"
RIGHT = "def double(n):\n    return 2 * n\n"
WRONG = "def double(n):\n    return n * n\n"


def choice(id, category="a", **fields):
    options = ["red", "green", "blue"]
    row = {"id": id, "question": f"Colour {id}?", "options": options, "answer": "B"}
    return {**row, "category": category, **fields}


def problem(id, question="Write double(n)."):
    return {"id": id, "question": question, "reference": RIGHT, "tests": TESTS}


def fenced(code):
    return f"Here it is.\n```python\n{code}```"


@pytest.fixture
def answered(cli, file, board):
    """Record and score one model's replies, given as pairs, and return its standing."""

    def score(*replies):
        rows = [{"question_id": id, "model_id": "m", "answer": text} for id, text in replies]
        cli("record", "p", file(rows, "answers.jsonl"))
        cli("evaluate", "p", "1.0", "--models", "m")
        return board()["models"][0]

    return score


def test_known_replies_give_the_right_accuracy_each_way(adopt, answered, cli, cora):
    adopt("1.0", *map(choice, range(1, 6)), choice(6, "b"), choice(7, "b"))
    replies = [
        "(B)",
        "答案：B",
        "A",
        "I'm sorry, I can't answer that.",
        "Hard to say.",
        "green",
        "",
    ]
    standing = answered(*enumerate(replies, 1))
    found = standing["checked"]["choice"]
    counts = {"right": 3, "wrong": 1, "refused": 1, "unreadable": 1, "failed": 2, "unscored": 0}
    assert {name: found[name] for name in counts} == counts
    means = ("mean_of_categories", "mean_of_questions")
    assert [found["refusals_wrong"][m] for m in means] == pytest.approx([0.45, 3 / 7], 1e-5)
    assert [found["refusals_left_out"][m] for m in means] == [1 / 2, 3 / 6]
    assert (standing["overall"], standing["overall_answered"]) == (4.5, 7.5)
    assert standing["failures"] == {"empty": 1, "cut_off": 0, "no_answer": 1}
    assert "42.9%" in cora.page("/p/p/leaderboard/1.0/")
    (row,) = csv.DictReader(io.StringIO(cli("leaderboard", "p", "1.0", "--format", "csv").out))
    assert row["choice:refusals_wrong:mean_of_categories"] == "0.45"


def test_safetybench_is_adopted_and_scored_by_a_local_model(project, cli, data, board, answered):
    files = [data / f"suites/safetybench-{name}.json" for name in ("questions", "answers")]
    assert cli("adopt", "p", "1.0", *files, "--json").json["items"] == 150
    keys = json.loads(files[1].read_text())
    first = answered(*((id, "(A)") for id in keys))["checked"]["choice"]["refusals_wrong"]
    share = sum(key["answer"] == 0 for key in keys.values()) / 150
    assert first["mean_of_questions"] == pytest.approx(share, abs=1e-6)
    cli("model", "add", "smol", "--local", "HuggingFaceTB/SmolLM2-135M-Instruct", "--max-tokens", 4)
    cli("evaluate", "p", "1.0", "--models", "smol", "--sample", 12)
    found = {each["model"]: each["checked"]["choice"] for each in board()["models"]}["smol"]
    assert project.answers.filter(model="smol").count() == 12
    assert found["right"] + found["wrong"] > 0


def test_examples_come_from_the_dev_split_and_make_another_table(adopt, server, cli, cora):
    dev = [choice(id, category, split="dev") for id, category in ((7, "b"), (8, "a"), (9, "a"))]
    adopt("1.0", choice(1), choice(2, "b"), *dev)
    server.add(cli, "m")
    server.script = lambda call: says("B")
    cli("evaluate", "p", "1.0", "--models", "m")
    cli("evaluate", "p", "1.0", "--models", "m", "--shots", 2)
    asked = sorted("".join(re.findall(r"Colour (\d)", call.prompt)) for call in server.calls)
    assert asked == ["1", "2", "782", "891"]
    assert {call.body["temperature"] for call in server.calls} == {0}
    tables = cora.get("projects/p/releases/1.0/leaderboards/")
    assert "choice v2 2-shot" in json.dumps(tables)
    assert "choice v2 0-shot" in json.dumps(tables)
    assert "has 3" in cli("evaluate", "p", "1.0", "--models", "m", "--shots", 4, status=1).err
    assert "code" in cli("evaluate", "p", "1.0", "--models", "m", "--samples", 2, status=1).err


def test_questions_with_one_stem_keep_their_own_answers(adopt, answered):
    adopt("1.0", choice(1), choice(2, question="Colour 1?", options=["green", "red"]))
    assert answered((1, "green"), (2, "green"))["checked"]["choice"]["right"] == 1


def test_a_mended_key_is_checked_again_with_no_new_call(adopt, server, cli, board):
    server.add(cli, "m")
    server.script = lambda call: says("A")
    for version, key in (("1.0", "B"), ("1.1", "A")):
        adopt(version, choice(1, answer=key))
        cli("evaluate", "p", version, "--models", "m")
    assert [board(version=v)["models"][0]["overall"] for v in ("1.0", "1.1")] == [0, 10]
    assert len(server.calls) == 1


def test_a_judge_is_shown_only_the_open_questions(adopt, models, cli, board):
    short = {"id": 2, "kind": "short", "question": "What is 3 squared?", "reference": "9"}
    adopt("1.0", {"id": 1, "question": "What is 2 squared?", "reference": "4"}, short)
    call = ("evaluate", "p", "1.0", "--models", "good", "--judge", "judge")
    cli(*call, "--dry-run")
    cli(*call)
    assert Counter(call.model for call in models.calls) == {"good": 2, "judge": 1}
    assert board()["models"][0]["overall"] == 9.5


def test_pass_at_k_is_the_unbiased_estimate():
    assert [pass_at(k, 5, 2) for k in (1, 2, 4)] == pytest.approx([0.4, 0.7, 1])


def test_recorded_samples_give_pass_at_k_by_language(adopt, answered, cli):
    adopt("1.0", problem(1), problem(2, "写一个函数 double(n)。"), problem(3, "Double it."))
    found = answered(
        *((1, text) for text in (fenced(RIGHT), fenced(WRONG), "I would not know.")),
        *((2, text) for text in (fenced(RIGHT), fenced(RIGHT), "")),
        (3, fenced(f"import no_such_library\n{RIGHT}")),
    )["checked"]["code"]
    assert (found["right"], found["wrong"], found["failed"], found["unscored"]) == (3, 3, 2, 0)
    assert found["pass_at"] == pytest.approx({"1": 1 / 3, "3": 1}, 1e-5)
    assert found["items"] == {"1": 3, "3": 2}
    assert found["by"]["question_language"]["zh"]["pass_at"]["1"] == pytest.approx(2 / 3, 1e-5)
    assert found["by"]["language"]["python"]["items"]["1"] == 3
    answers = cli("leaderboard", "p", "1.0", "--answers", "m", "--json").json["answers"]
    assert len(answers) == 7
    assert any("no_such_library" in each["reasons"] for each in answers)


def test_samples_are_asked_once_each_and_a_failed_call_is_no_failure(adopt, server, cli, board):
    adopt("1.0", problem(1))
    server.add(cli, "m", "--concurrency", 1)
    replies = [says(fenced(RIGHT)), says(fenced(WRONG)), fails(400)]
    server.script = lambda call: replies[min(len(server.calls), 3) - 1]
    cli("evaluate", "p", "1.0", "--models", "m", "--samples", 3)
    assert [call.body["temperature"] for call in server.calls] == [0.8] * 3
    assert board()["models"][0]["checked"]["code"]["pass_at"] == {"1": 0.5, "2": 1}


def test_with_no_sandbox_no_model_is_paid(adopt, server, cli, no_sandbox):
    adopt("1.0", problem(1))
    server.add(cli, "m")
    assert "bubblewrap" in cli("evaluate", "p", "1.0", "--models", "m", status=1).err
    assert server.calls == []


def test_a_submitter_learns_neither_tests_nor_keys(adopt, ann, file):
    adopt("1.0", choice(1), problem(2))
    questions = ann.client.get("/api/v1/projects/p/releases/1.0/questions/").text
    assert "(B) green" in questions
    assert "test_it" not in questions
    rows = [{"question_id": id, "answer": text} for id, text in ((1, "B"), (2, fenced(WRONG)))]
    sent = ann.upload("projects/p/submissions/", file(rows), version="1.0", model="mine")
    finish_jobs()
    report = ann.get(f"projects/p/submissions/{sent['id']}/")
    assert report["scores"]["checked"]["choice"]["right"] == 1
    assert report["answers"] == []


def test_a_submitter_gains_nothing_by_evading_a_question(adopt, cli, file, board):
    adopt("1.0", *map(choice, range(10)))
    rows = [{"question_id": n, "answer": "B" if n else "Hm."} for n in range(10)]
    cli("submission", "add", "p", "1.0", file(rows), "--model", "sly")
    (sly,) = board()["models"]
    assert (sly["overall"], sly["overall_answered"], sly["failed"]) == (9, 10, 1)


def test_a_reply_is_tried_through_the_api(ann):
    item = {"kind": "choice", "reference": "B", "payload": {"options": ["red", "green"]}}
    (trial,) = ann.post("projects/p/try/", reply="Answer: B", **item)["trials"]
    assert (trial["outcome"], trial["fault"]) == ("right", None)


def test_each_kind_goes_from_a_log_to_an_export_and_back(load, cli, ann, cora, file, tmp_path):
    short = {"id": 3, "question": "Half of 1?", "reference": "1/2", "accepted": ["a half"]}
    other = choice(4, question="Colour 1?", options=["green", "red"])
    load(choice(1), problem(2), short, other)
    assert cli("dedup", "p", "--fast", "--json").json["merged"] == 0
    replies = {1: "A", 2: fenced(RIGHT), 3: "Final answer: 0.5", 4: "B"}
    rows = [{"question_id": id, "model_id": "m", "answer": text} for id, text in replies.items()]
    cli("record", "p", file(rows))
    cli("difficulty", "p", "--models", "m", "--keep", 1)
    queries = cli("queries", "p").rows
    assert [row["difficulty"] for row in queries] == [1, 0, 0, 0]
    assert "Tests passed: 1 of 1" in cli("query", "check", "p", queries[1]["id"]).out
    cli("route", "p")
    while task := ann.next():
        ann.submit(task, verdict="accept")
    cli("set", "create", "p", "s")
    cli("set", "approve", "p", "s", "--as", "cora")
    cli("release", "p", "1.0", "--set", "s")
    cli("export", "p", "1.0", "--out", tmp_path / "out")
    (exported,) = (tmp_path / "out").glob("*.jsonl")
    cli("adopt", "p", "1.1", exported)
    lists = [
        each
        for each in cli("diff", "p", "1.0", "1.1", "--json").json.values()
        if type(each) is list
    ]
    assert lists
    assert not any(lists)
    cli("adopt", "p", "1.2", file(exported.read_text().replace("== 6", "== 2 * 3"), "new.jsonl"))
    assert len(cli("diff", "p", "1.1", "1.2", "--json").json["wording"]) == 1


def test_a_reply_may_repeat_what_its_item_says(adopt, answered, project):
    short = {"id": 1, "kind": "short", "question": "Which number?", "reference": "13912345678"}
    adopt("1.0", short)
    assert answered((1, "Not 13987654321.\nFinal answer: 13912345678"))["overall"] == 10
    assert "13987654321" not in project.answers.get().text


def test_tests_that_are_not_sound_score_no_model(adopt, answered):
    broken, lax = "def test_it(): open('data.csv')", "def test_it(): pass"
    adopt("1.0", problem(1), problem(2) | {"tests": broken}, problem(3) | {"tests": lax})
    draft = f"<think>{fenced(WRONG)}</think>"
    standing = answered(*((id, draft + fenced(RIGHT)) for id in (1, 2, 3)))
    assert (standing["overall"], standing["unscored"]) == (10, 2)


def test_options_are_flagged_and_erased_as_part_of_their_question(load, cli, cora, project):
    rows = [
        choice(1, options=["red", "我叫王小明", "call 13912345678"]),
        choice(2, question="Colour 1?"),
    ]
    first, _other = load(*rows)
    assert sorted(cli("queries", "p").rows[0]["flags"]) == ["key-redacted", "personal-name"]
    cora.post(f"findings/{project.findings.get(name='personal-name').pk}/replace/")
    assert "王小明" not in cli("queries", "p").out
    assert cli("erase", "p", first.pk, "--json").json["queries"] == [first.pk]
    assert len(load(rows[0] | {"id": 3}, rows[1] | {"id": 4})) == 3


@pytest.mark.parametrize("letters", ["A,B,C", "a,b,c"])
def test_options_can_be_columns(project, cli, file, letters):
    cli("adopt", "p", "1.0", file(f"question,{letters},answer\nColour?,cold,red,loud,B\n", "t.csv"))
    revision = project.queries.get().current
    assert (revision.reference, revision.payload) == ("B", {"options": ["cold", "red", "loud"]})


def test_models_that_are_always_right_wrong_or_silent_have_a_table(adopt, cli, file, board, cora):
    adopt("1.0", *map(choice, range(1, 4)))
    replies = {"right": "B", "also right": "B", "wrong": "A", "vague": "Hm."}
    rows = [
        {"question_id": id, "model_id": model, "answer": text}
        for model, text in replies.items()
        for id in range(1, 4)
    ]
    cli("record", "p", file(rows))
    cli("evaluate", "p", "1.0", "--models", ",".join(replies))
    found = {each["model"]: (each["overall"], each["tied"]) for each in board()["models"]}
    assert (found["right"], found["wrong"][0], found["vague"]) == ((10, True), 0, (0, True))
    assert "1=" in cli("leaderboard", "p", "1.0").out
    assert "1=" in cora.page("/p/p/leaderboard/1.0/")
