"""A model's own failures get the lowest score. What is not its doing gets none."""

import csv
import io
from importlib import import_module

from django.apps import apps

from evaluation.models import Result, Run
from tests.model_server import fails, says
from tests.support import item

JUDGED = ("--judge", "judge", "--json")


def by_model(board):
    return {each["model"]: each for each in board["models"]}


def add_twin(models, cli, replies):
    """`twin` answers as `good` does, but gives `replies` to the questions on those numbers."""
    models.add(cli, "twin", "--max-tokens", 50)
    usual = models.script

    def script(call):
        if call.model != "twin":
            return usual(call)
        number = int(call.prompt.split()[2])
        return replies.get(number) or says(f"It is {number**2}.")

    models.script = script


def test_failing_does_not_pay(adopt, models, cli, board, cora, project):
    adopt("1.0", *map(item, range(2, 8)))
    replies = {2: says("It", "length"), 3: says(""), 4: says("", "content_filter"), 5: fails(400)}
    add_twin(models, cli, replies)
    result = cli("evaluate", "p", "1.0", "--models", "good,twin", *JUDGED).json
    assert (result["scored"], result["failed"], result["unscored"]) == (10, 2, 2)

    twin = by_model(board())["twin"]
    assert (twin["overall"], twin["overall_answered"], twin["failed"]) == (5, 9, 2)
    assert list(twin["categories"].values()) == [5]
    assert twin["dimensions"] == {"correctness": 4.5}
    assert twin["interval"][0] < 5 < twin["interval"][1]
    compared = board("--compare", "good", "twin")
    assert (compared["wins"], compared["difference"], compared["difference_answered"]) == (2, 4, 0)
    assert [each["question_id"] for each in board("--health")["all_pass"]] == ["q6", "q7"]

    advice = "model edit twin --max-tokens"
    (_good, row) = csv.DictReader(
        io.StringIO(cli("leaderboard", "p", "1.0", "--format", "csv").out)
    )
    assert (row["failed"], row["overall_answered"]) == ("2", "9.0")
    assert advice in row["advice"]
    assert advice in cli("leaderboard", "p", "1.0").err
    assert advice in cli("leaderboard", "p", "1.0", "--format", "markdown").out
    assert advice in cora.page("/p/p/leaderboard/1.0/")
    assert advice in " ".join(cora.get("projects/p/releases/1.0/leaderboard/")["warnings"])
    assert "Cut off" in cora.page("/p/p/leaderboard/1.0/answers/?model=twin")

    cli("rate", "sample", "p", "1.0")
    assert project.rating_tasks.filter(answer__model="twin").count() == 2

    # A second try that the network loses does not take the failure away.
    replies[2] = fails(400)
    assert cli("evaluate", "p", "1.0", "--models", "twin", *JUDGED).json["failed"] == 2
    del replies[2]
    cli("model", "edit", "twin", "--max-tokens", 500)
    cli("evaluate", "p", "1.0", "--models", "twin", *JUDGED)
    twin = by_model(board())["twin"]
    assert (twin["overall"], twin["failed"], twin["advice"]) == (7, 1, "")


def test_cut_off_text_can_be_judged_and_a_model_may_fail_everything(squares, models, cli, board):
    replies = {n: says(f"It is {n * n}. And", "length") for n in range(2, 5)}
    add_twin(models, cli, replies | {5: says("<think>Five", "length")})
    cli("evaluate", "p", "1.0", "--models", "twin", *JUDGED)
    (twin,) = board()["models"]
    assert (twin["overall"], twin["overall_answered"], twin["failed"]) == (1, None, 4)
    cli("model", "edit", "twin", "--score-cut-off")
    cli("evaluate", "p", "1.0", "--models", "twin", *JUDGED)
    (twin,) = board()["models"]
    assert (twin["overall"], twin["cut_off"], twin["failed"]) == (7, 3, 1)


def test_a_trial_counts_only_the_failures_of_its_sample(adopt, models, cli, file):
    adopt("1.0", *map(item, range(2, 22)))
    rows = [
        {"question_id": f"q{n}", "model_id": "m", "answer": f"It is {n * n}." * (n % 2)}
        for n in range(2, 22)
    ]
    cli("record", "p", file(rows))

    def evaluate(*options):
        return cli("evaluate", "p", "1.0", "--models", "m", *JUDGED, *options).json

    trial = evaluate("--sample", 6)
    assert 0 < trial["failed"] < trial["scored"] < 10
    assert evaluate()["failed"] == 10
    assert evaluate("--sample", 6)["failed"] == 10


def test_recorded_ratings_count_the_empty_answers_among_the_rated_questions(
    adopt, cli, file, record, board
):
    adopt("1.0", *map(item, range(2, 8)))
    rows = [
        {"question_id": f"q{n}", "model_id": model, "answer": "" if n in empty else "Yes."}
        for model, empty in {"whole": (), "gappy": (2, 7)}.items()
        for n in range(2, 8)
    ]
    cli("record", "p", file(rows))
    record("all", texts=False, gappy=[10, 6, 6, 6, 6, None])
    record("some", texts=False, whole=[6, 6], gappy=[None, 6])
    gappy = by_model(board("--judge", "all"))["gappy"]
    assert (gappy["overall"], gappy["overall_answered"], gappy["failed"]) == (4, 6, 2)
    gappy = by_model(board("--judge", "some"))["gappy"]
    assert (gappy["overall"], gappy["failed"], gappy["unscored"]) == (3, 1, 4)


def test_the_upgrade_scores_the_failures_of_stored_runs(adopt, models, cli, board):
    short = {"kind": "short", "reference": "25"}
    adopt("1.0", item(2), item(3), item(4), item(5, **short), item(6))
    add_twin(models, cli, {2: says("It", "length"), 3: says(""), 4: fails(400), 5: says("")})
    cli("evaluate", "p", "1.0", "--models", "twin", *JUDGED)
    expected = board()
    # As 0.1.0 stored them.
    Result.objects.exclude(failure="").update(score=None, failure="")
    Run.objects.update(scored=1, unscored=4, failed=0, oldest_answer_at=None, newest_answer_at=None)
    assert board()["models"][0]["overall"] == 9

    migration = import_module("evaluation.migrations.0002_failures")
    migration.score_failures(apps, None)
    migration.date_answers(apps, None)
    assert board() == expected
    assert expected["models"][0]["overall"] == (1 + 1 + 0 + 9) / 4
    assert list(Run.objects.values_list("scored", "unscored", "failed")) == [(4, 1, 3)]


def test_the_upgrade_takes_submitted_reasoning_with_no_code_for_no_answer(adopt, cli, file, board):
    code = {"kind": "code", "language": "python", "reference": "def f():\n    return 1"}
    code["tests"] = "def test_f():\n    assert f() == 1"
    adopt("1.0", item(2, **code), item(3, **code), item(4, kind="short", reference="16"))
    answers = {"q2": "<think>It must return one, so", "q3": "", "q4": "16"}
    rows = [{"question_id": id, "answer": answer} for id, answer in answers.items()]
    cli("submission", "add", "p", "1.0", file(rows), "--model", "m")
    expected = board()["models"][0]["failures"]
    assert expected == {"empty": 1, "cut_off": 0, "no_answer": 1}
    # As 0.1.0 stored them.
    Result.objects.filter(failure="no_answer").update(
        obstacle="the reply was cut off before its code ended", outcome=""
    )
    Result.objects.exclude(failure="").update(score=None, failure="")
    settings = Run.objects.get().settings | {"blank": 1}
    Run.objects.update(scored=1, unscored=2, failed=0, settings=settings)

    import_module("evaluation.migrations.0002_failures").score_failures(apps, None)
    assert board()["models"][0]["failures"] == expected
    assert Run.objects.get().settings["blank"] == 0
