import pytest
from django.db.models import F

from curation.inference.judges.choosing import find_judge
from curation.models import Rating
from evaluation.models import Board, Result, Run
from tests.model_server import fails
from tests.support import finish_jobs, item, on_disk


@pytest.fixture
def evaluate(cli):
    def run(*options, version="1.0", status=0):
        usual = "--models", "good,bad", "--judge", "judge", "--json"
        return cli("evaluate", "p", version, *usual, *options, status=status).json

    return run


def overall(board):
    return {each["model"]: each["overall"] for each in board["models"]}


def test_each_answer_is_asked_for_and_judged_once(squares, models, evaluate, board, cora):
    assert evaluate("--dry-run")["calls"] == {"good": 4, "bad": 4, "judge": 8}
    assert models.calls == []
    assert evaluate()["scored"] == evaluate()["scored"] == 8
    assert len(models.calls) == 16
    assert overall(board()) == {"good": 9, "bad": 2}
    runs = cora.get("projects/p/runs/")["results"]
    assert [(run["judge"], run["version"]) for run in runs] == [("judge", "1.0")] * 2
    assert "judge.en v1" in runs[0]["prompt"]
    assert {call.body["temperature"] for call in models.to("judge")} == {0}


def test_the_temperature_goes_by_the_category(adopt, models, evaluate):
    adopt("1.0", item(2, category="数学计算"), item(3, category="角色扮演"), item(4, category="x"))
    evaluate()
    heat = {call.prompt[8]: call.body["temperature"] for call in models.to("good")}
    assert heat == {"2": 0.1, "3": 0.7, "4": 0.7}


@pytest.mark.parametrize(
    ("taxonomy", "is_old", "temperature"),
    [(None, False, 0.3), ("general", False, 0.3), ("alignbench", False, 0.7), (None, True, 0.7)],
)
def test_alignbenchs_temperatures_need_its_taxonomy_or_an_old_project(
    adopt, models, evaluate, cli, project, taxonomy, is_old, temperature
):
    project.keeps_alignbench_settings = is_old
    project.save()
    if taxonomy:
        cli("taxonomy", "load", "p", taxonomy)
    adopt("1.0", item(2, category="Facts"), item(3, category="Writing"))
    cli("model", "edit", "good", "--temperature", 0.3)
    evaluate()
    assert {call.body["temperature"] for call in models.to("good")} == {temperature}
    calls = len(models.calls)
    cli("taxonomy", "load", "p", "general" if taxonomy == "alignbench" else "alignbench")
    evaluate()
    assert len(models.calls) == calls


def test_replies_that_0_1_0_paid_for_are_still_found(squares, models, evaluate, project):
    """It asked at 0.7 in any category but five of AlignBench's."""
    evaluate("--temperature", 0.7)
    paid = len(models.calls)
    project.keeps_alignbench_settings = True
    project.save()
    evaluate()
    assert len(models.calls) == paid


def test_a_new_version_redoes_only_what_changed_in_meaning(adopt, models, evaluate):
    adopt("1.0", *map(item, range(2, 6)))
    evaluate("--models", "good")
    models.calls.clear()
    changed = [
        item(2, question="What is 2  squared?\n"),
        item(3, reference="Nine"),
        item(4, question="What is 4 times itself?"),
    ]
    adopt("1.1", *changed, item(5))
    assert evaluate("--models", "good", version="1.1")["scored"] == 4
    assert [call.prompt for call in models.to("good")] == ["What is 4 times itself?"]
    assert len(models.to("judge")) == 2


def test_a_carried_verdict_is_read_again_with_no_call(adopt, models, evaluate, board, project):
    adopt("1.0", item(2), item(3))
    evaluate("--models", "good,bad")
    adopt("1.1", item(2, question="What is 2  squared?"), item(3))
    evaluate("--models", "good,bad", version="1.1")
    # As the first reader left them, had it taken every verdict for a 4.
    (first_reader, *_later) = find_judge(project, "judge").earlier_identities
    Board.objects.update(pin=first_reader)
    Rating.objects.update(score=4, key=F("pk"))
    Result.objects.update(score=4)
    assert "earlier rules" in board(version="1.1")["notes"][0]

    assert evaluate("--models", "good", "--dry-run", version="1.1")["calls"]["judge"] == 0
    assert evaluate("--models", "good", version="1.1")["calls"] == {}
    found = board(version="1.1")
    assert overall(found) == {"good": 9}
    assert found["notes"][0].endswith("to this one: bad.")
    answers = board("--answers", "good", version="1.1")["answers"]
    assert ["The reference says" in each["reasons"] for each in answers] == [True, True]


def test_a_failure_is_counted_beside_the_score_and_a_rerun_fills_it(
    squares, models, evaluate, board
):
    script = models.script
    models.script = lambda call: fails(400) if call.prompt.startswith("What is 3") else script(call)
    assert evaluate()["unscored"] == 2
    best = board()["models"][0]
    assert (best["overall"], best["scored"], best["unscored"]) == (9, 3, 1)
    models.script = script
    models.calls.clear()
    assert evaluate()["unscored"] == 0
    assert len(models.calls) == 4


def test_an_outage_scores_nothing_and_says_why(squares, models, evaluate):
    models.script = lambda call: fails(400)
    assert "HTTP 400" in evaluate(status=1)["error"]
    assert not Run.objects.exists()


def test_recorded_answers_are_used_as_they_are(squares, models, evaluate, cli, file, board):
    rows = [
        {"question_id": f"q{n}", "model_id": "bad", "answer": f"It is {n * n}."}
        for n in range(2, 6)
    ]
    cli("record", "p", file(rows), "--release", "1.0")
    evaluate()
    assert models.to("bad") == []
    assert overall(board())["bad"] == 9


def test_another_judge_or_prompt_has_another_table(
    squares, models, evaluate, cli, file, board, cora
):
    evaluate()
    first = board("--judge", "judge")["board"]
    evaluate("--judge", "builtin", "--models", "good")
    cli("prompt", "set", "p", "judge.en", file("{{ question }} {{ answer }} {{ verdict }}"))
    evaluate("--models", "bad")
    assert list(overall(board())) == ["good"]
    assert list(overall(board("--judge", "judge"))) == ["bad"]
    assert list(overall(board("--board", first))) == ["good", "bad"]
    assert "earlier rules or prompts" in board("--board", first)["notes"][0]
    assert board("--judge", "judge")["notes"][0].endswith("to this one: good.")
    assert board()["notes"] == []
    assert len(cora.get("projects/p/releases/1.0/leaderboards/")["results"]) == 3


def test_a_sample_is_part_of_the_whole_run(squares, models, evaluate):
    assert evaluate("--sample", 1)["scored"] == 2
    assert evaluate()["scored"] == 8
    assert len(models.calls) == 16


def test_by_api_and_page_and_a_run_can_be_hidden(squares, models, cora, board, cli):
    cora.post("projects/p/evaluate/", 202, version="1.0", models=["good"])
    assert finish_jobs().result["scored"] == 4
    cora.page("/p/p/runs/", {"version": "1.0", "models": ["bad"], "judge": "builtin"})
    run = finish_jobs().result["models"][0]["run"]
    cora.put(f"projects/p/runs/{run}/", hidden=True)
    assert list(overall(board())) == ["good"]
    cli("runs", "p", "--restore", run)
    assert list(overall(board())) == ["good", "bad"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--models", "nobody"], "no model “nobody”"),
        (["--models", "good,good"], "only once"),
        (["--judge", "nobody"], "no judge “nobody”"),
        (["--split", "private"], "no items in the split"),
        (["--temperature", "nan"], "from 0 to 2"),
    ],
)
def test_a_wrong_call_spends_nothing(squares, models, evaluate, options, cause):
    assert cause in evaluate(*options, status=1)["error"]
    assert models.calls == []


def test_erasure_takes_answers_critiques_and_rating_tasks(
    adopt, models, evaluate, cli, project, cora
):
    adopt("1.0", item(2), item(987654))
    evaluate()
    cli("rate", "sample", "p", "1.0")
    cli("erase", "p", project.queries.get(source_id="q987654").pk)
    assert not on_disk("987654 squared")
    assert not on_disk("It is 987654")
    assert project.rating_tasks.count() == 2
    assert "withdrawn" in cora.page("/p/p/leaderboard/1.0/")
    assert cora.get("projects/p/releases/1.0/leaderboard/answers/")["count"] == 4


def test_a_trial_does_not_displace_a_full_run(squares, models, evaluate, board):
    evaluate()
    assert "--restore" in " ".join(evaluate("--sample", 1, "--temperature", 1)["warnings"])
    assert [each["scored"] for each in board()["models"]] == [4, 4]
