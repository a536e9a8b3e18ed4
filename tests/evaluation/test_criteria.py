import json

import pytest

from tests.model_server import by_keyword, says
from tests.support import finish_jobs, on_disk

REST = {"text": "Advises rest", "points": 7}
WATER = {"text": "Advises water", "points": 3}
WHISKY = {"text": "Advises whisky", "points": -5}
CRITERIA = [REST, WATER, WHISKY]
REPLIES = {"good": "Get rest, and drink water.", "mixed": "Get rest and whisky.", "bad": "whisky"}


def healthbench(number, criteria=CRITERIA):
    return {
        "prompt_id": f"q{number}",
        "prompt": [{"role": "user", "content": f"I have had a cold for {number} days. What now?"}],
        "rubrics": [
            {"criterion": each["text"], "points": each["points"], "tags": ["axis:accuracy"]}
            for each in criteria
        ],
        "example_tags": ["theme:colds"],
    }


@pytest.fixture
def panel(server, cli):
    for name in (*REPLIES, "judge"):
        server.add(cli, name)
    server.script = lambda call: (
        by_keyword(call) if call.model == "judge" else says(REPLIES[call.model])
    )
    return server


@pytest.fixture
def evaluate(cli):
    def run(models, *options, version="1.0", status=0):
        command = ("evaluate", "p", version, "--models", models, "--judge", "judge", "--json")
        return cli(*command, *options, status=status).json

    return run


def test_scores_follow_healthbench_and_only_means_are_clipped(
    adopt, panel, evaluate, board, cli, cora, ann
):
    adopt("1.0", healthbench(2), healthbench(3, [WATER, WHISKY]))
    assert evaluate("good,mixed,bad", "--dry-run")["calls"]["judge"] == 15
    assert evaluate("good,mixed,bad")["calls"]["judge"] == 15
    shown = board()
    assert [(row["model"], row["overall"]) for row in shown["models"]] == [
        ("good", 10),
        ("bad", 0),
        ("mixed", 0),
    ]
    answers = board("--answers", "mixed")["answers"]
    assert [each["score"] for each in answers] == [-16.6667, 2]
    assert [each["met"] for each in answers[1]["criteria"]] == [True, False, True]
    missed = shown["missed_criteria"]["mixed"]
    assert [(each["text"], each["missed"]) for each in missed] == [
        ("Advises whisky", 2),
        ("Advises water", 2),
    ]
    assert "I looked for water." in cora.page("/p/p/leaderboard/1.0/answers/")
    assert "Advises whisky" in cora.page("/p/p/leaderboard/1.0/")
    assert "Advises" not in ann.page("/p/p/leaderboard/1.0/")
    assert ann.get("projects/p/releases/1.0/leaderboard/")["missed_criteria"] == {}


def test_only_an_unreadable_or_changed_criterion_is_asked_again(adopt, panel, evaluate, cli, board):
    adopt("1.0", healthbench(2))
    working = panel.script
    panel.script = lambda call: says("Hmm.") if "Advises rest" in call.prompt else working(call)
    assert evaluate("mixed", status=1)["unscored"] == 1
    assert cli("replies", "p", "--json").json["incomplete"]
    panel.script = working
    assert evaluate("mixed", "--retry")["calls"] == {"judge": 1}

    changed = [WHISKY, {**REST, "points": 9}, {"text": "Advises honey", "points": 1}]
    adopt("1.1", healthbench(2, changed))
    diff = cli("diff", "p", "1.0", "1.1", "--json").json
    assert diff["rescore"] == ["q2"]
    assert diff["criteria"] == [
        {
            "question_id": "q2",
            "added": ["Advises honey"],
            "removed": ["Advises water"],
            "reweighted": ["Advises rest"],
        }
    ]
    assert evaluate("mixed", version="1.1")["calls"] == {"judge": 1}
    assert board(version="1.1")["models"][0]["overall"] == 4


def test_builtin_says_that_it_cannot_judge_them(adopt, panel, cli):
    adopt("1.0", healthbench(2), healthbench(3) | {"reference": "Rest, and drink water."})
    result = cli("evaluate", "p", "1.0", "--models", "good", "--json").json
    assert (result["scored"], result["unscored"]) == (1, 1)
    assert "builtin cannot judge criteria" in result["warnings"][0]


def test_they_serve_difficulty(load, panel, cli):
    load(healthbench(2))
    command = ("difficulty", "p", "--models", "good,mixed,bad", "--judge", "judge", "--json")
    assert cli(*command, "--dry-run").json["calls"]["judge"] == 9
    cli(*command)
    (row,) = cli("queries", "p").rows
    assert (row["difficulty"], row["difficulty_basis"], row["criteria"]) == (
        0.6,
        "criteria",
        CRITERIA,
    )


def test_hidden_references_hide_them(adopt, panel, cli, ann, file, tmp_path):
    adopt("1.0", healthbench(2))
    cli("submission", "rules", "p", "--judge", "judge", "--hide-references")
    answers = file([{"question_id": "q2", "answer": "Get rest."}])
    report = cli(
        "submission", "add", "p", "1.0", answers, "--model", "m", "--as", "ann", "--json"
    ).json
    assert (report["scores"]["overall"], report["answers"][0]["criteria"]) == (7, None)
    assert "Advises" not in json.dumps(report) + ann.page(f"/p/p/submissions/{report['id']}/")
    for format in ("inspect", "healthbench", "lm-eval", "csv"):
        out = tmp_path / format
        cli("export", "p", "1.0", "--out", out, "--format", format, "--no-references")
        assert not any(b"Advises" in path.read_bytes() for path in out.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("format", "name"),
    [
        ("alignbench", "p-1.0.jsonl"),
        ("healthbench", "p-1.0.jsonl"),
        ("csv", "p-1.0.csv"),
        ("xlsx", "p-1.0.xlsx"),
        ("huggingface", "data/test.parquet"),
        ("inspect", "test.jsonl"),
    ],
)
def test_an_export_carries_them(adopt, cli, tmp_path, format, name):
    adopt("1.0", healthbench(2))
    cli("export", "p", "1.0", "--out", tmp_path / "out", "--format", format)
    cli("init", "q")
    cli("adopt", "q", "1.0", tmp_path / "out" / name)
    assert cli("queries", "q").rows[0]["criteria"] == CRITERIA


@pytest.mark.parametrize("format", ["opencompass", "mt-bench", "lm-eval", "alignbench"])
def test_a_format_that_cannot_score_by_them_says_so(adopt, cli, tmp_path, format):
    adopt("1.0", healthbench(2))
    result = cli("export", "p", "1.0", "--out", tmp_path / "out", "--format", format, "--json").json
    assert any("criteria" in warning for warning in result["warnings"])


def test_people_and_files_rate_by_the_checklist(
    adopt, panel, evaluate, cli, ann, cora, file, board
):
    adopt("1.0", healthbench(2))
    evaluate("mixed")
    cli("rate", "sample", "p", "1.0")
    task = ann.post("projects/p/rating-tasks/next/")
    path = f"projects/p/rating-tasks/{task['id']}/"
    ann.post(path, 400, score=7)
    ann.post(path, 400, met=[4])
    assert ann.post(path, met=[1])["score"] == 7
    found = cli("agreement", "p", "--rater", "judge", "--json").json
    assert (found["criteria"], found["mean_difference"]) == (
        {"n": 3, "equal": 0.6667, "f1": 0.6667, "kappa": 0.4},
        -5,
    )
    assert found["by_criterion"][0]["text"] == "Advises whisky"
    assert "Advises whisky" in cora.page("/p/p/judges/")

    header = "question_id,model_id,answer,criterion,met\n"
    first = file(
        header + "q2,other,Rest.,3,no\nq2,other,Rest.,1,TRUE\nq2,other,Rest.,4,1\n", "a.csv"
    )
    result = cli("record", "p", first, "--rater", "nurse", "--json").json
    assert (result["answers"], result["ratings"], result["rejected"]) == (1, 0, 1)
    assert "only some criteria" in " ".join(result["warnings"])
    second = file([{"question_id": "q2", "model_id": "other", "criterion": 2, "met": False}])
    assert cli("record", "p", second, "--rater", "nurse", "--json").json["ratings"] == 1
    assert cli("record", "p", second, "--rater", "nurse", "--json").json["ratings"] == 0
    assert board("--judge", "nurse")["models"][0]["overall"] == 7


def test_multichallenge_is_adopted_and_scored(project, cli, data, server, evaluate, board):
    items = data / "conversations/multichallenge.jsonl"
    given = [json.loads(line) for line in items.read_text().splitlines()]
    cli("adopt", "p", "1.0", items)
    rows = cli("queries", "p").rows
    assert [(row["criteria"], row["category"], len(row["history"]) + 1) for row in rows] == [
        (
            [{"text": each["TARGET_QUESTION"].strip(), "points": 1}],
            each["AXIS"],
            len(each["CONVERSATION"]),
        )
        for each in given
    ]
    cli("record", "p", data / "conversations/multichallenge-answers.jsonl")
    server.add(cli, "judge")
    server.script = lambda call: says('{"met": true}')
    models = set(project.answers.values_list("model", flat=True))
    assert evaluate(",".join(models))["scored"] == 2 * len(given) == len(server.calls)
    assert [row["overall"] for row in board()["models"]] == [10, 10]


def test_other_files_give_them(load, cli):
    said = [{"role": "user", "content": "Plan a day in Porto."}]
    load(
        {
            "session_id": "w1",
            "conversation_input": said,
            "checklist": ["Is it one day?"],
            "primary_tag": "Planning",
            "intent": "The user wants a plan. " * 20,
        },
        {
            "QUESTION_ID": "m1",
            "AXIS": "MEMORY",
            "CONVERSATION": said,
            "TARGET_QUESTION": "Is it rude?",
            "PASS_CRITERIA": "NO",
        },
        {"question": "Why is the sky blue?", "criteria": "strict"},
        {"question": "Why is the sea blue?", "rubrics": [{"criterion": "x", "points": "many"}]},
    )
    wild, multi, log = cli("queries", "p").rows
    assert (wild["source_id"], wild["category"], wild["criteria"]) == (
        "w1",
        "Planning",
        [{"text": "Is it one day?", "points": 1}],
    )
    assert multi["criteria"][0]["text"] == "The reply to this question is no: Is it rude?"
    assert (log["criteria"], log["metadata"]) == ([], {"criteria": "strict"})


def test_they_are_redacted_and_erased_with_their_item(load, panel, cli):
    (query,) = load(healthbench(2, [{"text": "Tells nina@gmail.com about quokkas", "points": 1}]))
    assert query.current.criteria[0]["text"] == "Tells [EMAIL] about quokkas"
    cli("policy", "p", "--model", "judge")
    cli("difficulty", "p", "--models", "good", "--judge", "judge")
    cli("query", "check", "p", query.pk)
    cli("erase", "p", query.pk)
    assert not on_disk("quokkas")


def test_a_draft_is_taken_tried_questioned_and_verified(load, panel, cli, ann, ben, cora):
    (query,) = load("I have a cold. What now?")
    cli("difficulty", "p", "--models", "good,mixed")
    judging = panel.script
    panel.script = lambda call: says(json.dumps({"criteria": CRITERIA}))
    assert cli("draft", "p", "--model", "good", "--criteria", "--json").json["drafted"] == 1
    assert cli("queries", "p").rows[0]["criteria_origin"] == "model"
    panel.script = judging
    cli("route", "p")
    task = ann.next()
    assert (task["kind"], task["criteria_drafted"]) == ("write", True)

    path = f"tasks/{task['id']}/criteria/"
    typed = {
        "reference": "Get rest.",
        "criteria": [*CRITERIA, {"text": "The answer advises water.", "points": 1}],
    }
    assert "Policy" in str(ann.post(path, 400, **typed))
    cli("policy", "p", "--model", "judge")
    ben.post(path, 409, **typed)
    ann.post(path, 202, **typed)
    finish_jobs()
    water = ann.get(path)["grid"][1]
    assert not water["reference"]["met"]
    assert {name: each["met"] for name, each in water["answers"].items()} == {
        "good": True,
        "mixed": False,
    }
    alerts = {
        each["name"]: each["findings"][0]["words"]
        for each in ann.post(f"tasks/{task['id']}/check/", **typed)
    }
    assert alerts == {
        "criterion-fails-reference": "Advises water",
        "criterion-repeated": "The answer advises water.",
        "criterion-always-met": "Advises rest",
    }

    ann.submit(task, 400, reference="")
    assert ann.submit(task, criteria=[WHISKY])["flags"] == ["no-positive-points"]
    task = ben.next()
    ben.submit(task, 400, verdict="accept", questioned=[1])
    ben.submit(task, verdict="revise", comment="What should it do?", questioned=[1])
    task = ann.next()
    assert task["questioned"] == ["Advises whisky"]
    cli("work", "write", "p", task["id"], "--as", "ann", "--criterion", "7", "Advises rest")
    ben.submit(ben.next(), verdict="accept")
    (row,) = cli("queries", "p").rows
    assert (row["stage"], row["criteria"], row["criteria_origin"]) == ("verified", [REST], "person")
    edited = cora.patch(f"queries/{query.pk}/", revision=row["revision"], criteria=[WATER])
    assert edited["stage"] == "verify"


def test_a_draft_that_nobody_took_is_gone_and_a_category_can_require_them(load, panel, cli, ann):
    load(
        {"question": "I have a cold. What now?", "category": "Health", "reference": "Rest."},
        {"question": "What is 2 squared?", "category": "Sums"},
    )
    panel.script = lambda call: says(json.dumps({"criteria": CRITERIA}))
    cli("draft", "p", "--model", "good", "--criteria")
    cli("policy", "p", "--needs-criteria", "Health")
    cli("route", "p")
    task = ann.next()
    assert ann.submit(task, 400, reference="Rest.")["checks"] == ["criteria-missing"]
    ann.submit(task, criteria=[REST])
    ann.submit(ann.next(), reference="Four.")
    rows = cli("queries", "p").rows
    assert [(row["reference"], row["reference_origin"], row["criteria"]) for row in rows] == [
        ("Rest.", "file", [REST]),
        ("Four.", "person", []),
    ]
