import pytest

from tests.model_server import says
from tests.support import finish_jobs, item

FIRST = range(2, 22)
SECOND = range(16, 36)


@pytest.fixture
def versions(adopt):
    adopt("1.0", *map(item, FIRST))
    adopt("2.0", *map(item, SECOND))


@pytest.fixture
def rate(cli, file):
    """Each model has its own level, less 3 on the items that are new in the second version."""

    def run(numbers, rater="j", **levels):
        rows = [
            {"question_id": f"q{n}", "model_id": model, "rater": rater, "answer": f"{model} {n}"}
            | {"score": level - 3 * (n not in FIRST)}
            for model, level in levels.items()
            for n in numbers
        ]
        cli("record", "p", file(rows, "ratings.jsonl"))

    return run


def by_model(trend):
    return {row["model"]: row for row in trend["models"]}


def test_a_model_that_did_not_run_is_placed_and_marked_as_an_estimate(versions, rate, cli, vera):
    rate(range(2, 36), a=8, b=5)
    rate(FIRST, old=7)
    trend = cli("trend", "p", "--json").json
    rows = by_model(trend)
    assert list(rows) == ["a", "old", "b"]
    assert (rows["a"]["linked"], rows["a"]["measured"]) == (5.9, True)
    change = {"since": "1.0", "total": -2.1, "items": -2.1, "judge": 0, "model": 0}
    assert rows["a"]["scores"][1]["change"] == change

    low, high = rows["old"]["interval"]
    assert not rows["old"]["measured"]
    assert low < 4.9 < high < low + 1
    assert rows["old"]["linked"] == pytest.approx(4.9, abs=0.05)
    assert "An estimate, from version 1.0." in cli("trend", "p").out
    assert vera.get("projects/p/trend/") == trend
    assert "An estimate" in vera.page("/p/p/trend/")


def test_scores_on_the_kept_items_are_no_run_on_the_new_version(adopt, rate, cli):
    adopt("1.0", *map(item, FIRST))
    adopt("1.1", *map(item, range(4, 24)))
    rate(range(2, 24), a=8, b=5)
    rate(FIRST, old=7)
    rate([4], few=9)
    rows = by_model(cli("trend", "p", "--json").json)
    assert (rows["old"]["measured"], round(rows["old"]["linked"], 1)) == (False, 6.7)
    assert (rows["few"]["linked"], "under half" in rows["few"]["note"]) == (None, True)


def test_one_shared_model_is_too_little_in_common(versions, rate, cli):
    rate(range(2, 36), a=8)
    rate(FIRST, old=7)
    row = by_model(cli("trend", "p", "--json").json)["old"]
    assert (row["linked"], row["interval"], row["measured"]) == (None, None, False)
    assert "Too little in common" in row["note"]


def test_with_no_scores_it_says_what_to_do(versions, cli, cora):
    assert "evaluate one first" in cli("trend", "p", status=1).err
    assert "evaluate one first" in cora.page("/p/p/trend/")
    assert "evaluate one first" in cli("rejudge", "p", "--judge", "builtin", status=1).err


def test_a_harsher_judge_is_not_blamed_on_the_model(versions, models, cli, cora):
    script = models.script
    models.add(cli, "harsh")
    harsh = says('{"Overall Score": 7}')
    models.script = lambda call: harsh if call.model == "harsh" else script(call)
    cli("evaluate", "p", "1.0", "--models", "good", "--judge", "judge")
    cli("evaluate", "p", "2.0", "--models", "good", "--judge", "harsh")
    trend = cli("trend", "p", "--json").json
    change = {"since": "1.0", "total": -2, "items": 0, "judge": -2, "model": 0}
    assert trend["models"][0]["scores"][1]["change"] == change
    assert "different judges" in trend["warnings"][0]

    models.calls.clear()
    assert cli("rejudge", "p", "--judge", "harsh", "--dry-run", "--json").json["calls"] == {
        "harsh": 14
    }
    cora.post("projects/p/rejudge/", 202, judge="harsh")
    assert finish_jobs().result.items() >= {"scored": 40, "versions": ["1.0", "2.0"]}.items()
    assert [call.model for call in models.calls] == ["harsh"] * 14
    trend = cli("trend", "p", "--json").json
    assert (trend["models"][0]["scores"][1]["change"]["total"], trend["warnings"]) == (0, [])


def test_a_changed_model_is_the_cause_and_is_no_anchor(versions, models, cli, file):
    script = models.script
    models.add(cli, "old")
    cli("evaluate", "p", "1.0", "--models", "good,bad,old", "--judge", "judge")
    cli("model", "edit", "good", "--system-prompt", file("Never answer.", "prompt.txt"))
    models.script = lambda call: says("No.") if "Never" in str(call.body) else script(call)
    cli("evaluate", "p", "2.0", "--models", "good,bad", "--judge", "judge")
    rows = by_model(cli("trend", "p", "--json").json)
    change = {"since": "1.0", "total": -7, "items": 0, "judge": 0, "model": -7}
    assert rows["good"]["scores"][1]["change"] == change
    assert rows["old"]["linked"] is None


def test_rejudging_asks_no_model_though_it_has_changed(squares, models, cli, board):
    cli("evaluate", "p", "1.0", "--models", "good")
    cli("model", "edit", "good", "--temperature", 1)
    models.calls.clear()
    cli("rejudge", "p", "--judge", "judge")
    assert {call.model for call in models.calls} == {"judge"}
    assert board("--judge", "judge")["models"][0]["overall"] == 9


def test_a_changed_prompt_for_criteria_is_the_judges_doing(adopt, server, cli, file):
    rows = [{"id": n, "question": f"Why {n}?", "criteria": ["Says because"]} for n in range(3)]
    server.add(cli, "m")
    server.add(cli, "j")
    server.script = lambda call: says("No" if "Strictly" in call.prompt else "Yes")
    adopt("1.0", *rows)
    cli("evaluate", "p", "1.0", "--models", "m", "--judge", "j")
    strict = file("Strictly: {{ question }} {{ answer }} {{ criterion }}", "prompt.txt")
    cli("prompt", "set", "p", "criterion.en", strict)
    adopt("2.0", *rows, item(5))
    cli("evaluate", "p", "2.0", "--models", "m", "--judge", "j")
    change = cli("trend", "p", "--json").json["models"][0]["scores"][1]["change"]
    assert (change["judge"], change["model"]) == (-10, 0)


def test_rejudging_goes_on_past_a_version_that_the_judge_cannot_score(adopt, models, cli):
    adopt("1.0", {"id": "c", "question": "What is 3 squared?", "criteria": ["Says 9"]})
    adopt("2.0", item(2))
    script = models.script
    models.script = lambda call: says('{"met": true}') if "Says 9" in call.prompt else script(call)
    for version in ("1.0", "2.0"):
        cli("evaluate", "p", version, "--models", "good", "--judge", "judge")
    result = cli("rejudge", "p", "--judge", "builtin", "--json").json
    assert (result["scored"], result["unscored"]) == (1, 1)
    assert any(warning.startswith("1.0: No answer") for warning in result["warnings"])
