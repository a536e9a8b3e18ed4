"""A model can change behind its name."""

from datetime import timedelta

import pytest
from django.utils import timezone

from tests.model_server import fails, says
from tests.support import finish_jobs, item


@pytest.fixture
def evaluate(cli):
    def run(*options, status=0):
        usual = "--models", "good", "--judge", "judge", "--json"
        return cli("evaluate", "p", "1.0", *usual, *options, status=status).json

    return run


def change_model(models, reply):
    """From here on, `good` gives `reply(call)`. The judge stays as it is."""
    before = models.script
    models.script = lambda call: before(call) if call.model == "judge" else reply(call)
    models.calls.clear()


def forgetful(call):
    return says("I forget.")


def test_reuse_is_reported_and_fresh_asks_again(squares, models, evaluate, board, project, cora):
    first = evaluate()
    assert (first["reused"], first["oldest_reused_at"], first["warnings"]) == (0, None, [])
    then = timezone.now() - timedelta(days=3, minutes=1)
    project.answers.update(created_at=then)
    change_model(models, forgetful)

    for stale in (evaluate("--dry-run"), evaluate()):
        assert (stale["reused"], stale["oldest_reused_at"][:10]) == (4, f"{then:%Y-%m-%d}")
        assert "3 days ago" in stale["warnings"][0]
    assert "3 days ago" in cora.page("/p/p/runs/")
    estimate = evaluate("--fresh", "--dry-run")
    assert (estimate["calls"], estimate["reused"]) == ({"good": 4, "judge": 4}, 0)
    assert models.calls == []

    fresh = evaluate("--fresh")
    assert (fresh["calls"], fresh["reused"]) == ({"good": 4, "judge": 4}, 0)
    later = evaluate()
    assert (later["calls"], later["reused"]) == ({}, 4)
    assert board()["models"][0]["overall"] == 2
    assert f"{timezone.now():%Y-%m-%d}" in cora.page("/p/p/leaderboard/1.0/")
    cora.put(f"projects/p/runs/{fresh['models'][0]['run']}/", hidden=True)
    assert board("--answers", "good")["answers"][0]["answer"] == "It is 4."

    # The same words need no new verdict.
    cora.post(
        "projects/p/evaluate/", 202, version="1.0", models=["good"], judge="judge", fresh=True
    )
    assert finish_jobs().result["calls"] == {"good": 4}
    cora.page("/p/p/runs/", {"version": "1.0", "models": "good", "judge": "judge", "fresh": "on"})
    assert finish_jobs().result["calls"] == {"good": 4}
    assert project.answers.filter(model="good").count() == 16


def test_an_interrupted_fresh_run_pays_once(squares, models, evaluate, cli, project):
    prices = "--price-in", 0, "--price-out", 100_000
    cli("model", "edit", "good", "--concurrency", 1, "--max-tokens", 10, *prices)
    cli("model", "edit", "judge", "--price-in", 0, "--price-out", 0)
    evaluate()

    change_model(models, lambda call: fails(401) if len(models.calls) > 2 else forgetful(call))
    stopped = evaluate("--fresh", status=1)
    change_model(models, forgetful)
    assert cli("job", "resume", stopped["job"], "--json").json["reused"] == 0
    assert len(models.to("good")) == 2

    # Each call costs 1. The budget's refusal says to run it again.
    assert evaluate("--fresh", "--budget", 3.5, status=1)["calls"] == {"good": 3}
    assert evaluate("--fresh", "--dry-run")["calls"]["good"] == 1
    rest = evaluate("--fresh", "--budget", 3.5)
    assert (rest["calls"], rest["reused"]) == ({"good": 1}, 3)

    evaluate("--fresh", "--budget", 3.5, status=1)
    project.jobs.update(created_at=timezone.now() - timedelta(days=2))
    assert evaluate("--fresh")["calls"] == {"good": 4}


def test_a_fresh_call_that_fails_loses_nothing(adopt, models, evaluate, board):
    adopt("1.0", *map(item, range(2, 8)))
    evaluate()
    change_model(models, lambda call: fails(400) if "2" in call.prompt else forgetful(call))
    fresh = evaluate("--fresh")
    assert (fresh["scored"], fresh["unscored"], fresh["reused"]) == (5, 1, 0)
    plain = evaluate()
    assert (plain["calls"], plain["scored"], plain["reused"]) == ({"good": 1}, 6, 6)
    change_model(models, forgetful)
    assert evaluate()["calls"] == {"good": 1, "judge": 1}
    assert board()["models"][0]["overall"] == 2


def test_fresh_answers_replace_recorded_ones(squares, models, evaluate, record, board):
    record("judge", good=[3, 3, 3, 3], elsewhere=[5, 5, 5, 5])
    record("judge", texts=False, bad=[10, 10, 10, 10])
    record("panel", good=[3, 3, 3, 3])
    assert "cannot be asked" in evaluate("--models", "elsewhere", "--fresh", status=1)["error"]
    assert "cannot judge" in evaluate("--judge", "panel", "--fresh", status=1)["error"]
    everyone = "--models", "good,bad,elsewhere"
    assert evaluate(*everyone)["calls"] == {}
    assert "elsewhere was recorded" in evaluate(*everyone, "--fresh")["warnings"][0]
    assert evaluate(*everyone)["calls"] == {}
    assert [each["overall"] for each in board()["models"]] == [9, 5, 2]
