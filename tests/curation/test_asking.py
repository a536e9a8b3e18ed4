"""A job's calls to a server: what is stored, what is paid for, and how it stops."""

import re
from dataclasses import replace
from datetime import timedelta

import pytest
from django.db import connection

from benchwright.access import COMMAND_LINE
from benchwright.jobs.actions import cancel_job, resume_job
from benchwright.models import Job
from curation.erasure.actions import erase_query
from tests.model_server import Response, fails, opinion, says, thinks
from tests.support import finish_jobs, item, on_disk

RUN = ("difficulty", "p", "--models", "m", "--keep", 1, "--json")
PRICED = ("--price-in", 1000, "--price-out", 2000, "--max-tokens", 10)


def number(call):
    return int(re.search(r"\d+", call.prompt)[0])


def squares(call):
    return says(str(number(call) ** 2))


def test_no_failure_becomes_a_score_and_a_rerun_repeats_no_good_call(load, cli, server, cora):
    faults = [
        *(fails(429), fails(500), Response(b"", hang=True), Response(b"{"), says(None)),
        *(says("3", "length"), says("", "content_filter"), fails(400, code="1301")),
    ]
    load(*map(item, range(12)))
    server.add(cli, "m", "--deadline", 1, "--retries", 1)
    server.script = lambda call: faults[number(call)] if number(call) < 8 else squares(call)
    result = cli(*RUN).json
    assert (result["kept"], result["unscored"]) == (4, 8)
    assert [row["difficulty"] for row in cli("queries", "p").rows] == [None] * 8 + [0] * 4

    listed = cli("replies", "p", "--json").json["failures"]
    assert listed == cora.get("projects/p/failures/")["results"]
    assert [row["status"] for row in sorted(listed, key=lambda row: row["query"])] == [
        *["failed"] * 4,
        *("empty", "cut_off", "filtered", "filtered"),
    ]
    assert "No reply within 1 s" in cora.page("/p/p/replies/?status=failed")

    server.script, server.calls = squares, []
    assert cli(*RUN).json["kept"] == 12
    assert sorted(map(number, server.calls)) == list(range(8))
    assert cli(*RUN, "--retry").json["calls"] == {}
    assert cli("replies", "p", "--json").json["incomplete"] == 0


def test_a_useless_reply_is_not_bought_again_and_again(load, cli, server):
    load(item(2))
    server.add(cli, "m")
    server.script = lambda call: says("It is", "length")
    for _ in range(4):
        cli(*RUN, status=1)
    assert len(server.calls) == 2
    cli(*RUN, "--retry", status=1)
    cli("model", "edit", "m", "--max-tokens", 8000)
    cli(*RUN, status=1)
    assert len(server.calls) == 4
    cli("model", "edit", "m", "--score-cut-off")
    assert (cli(*RUN).json["kept"], len(server.calls)) == (1, 4)


def test_only_settings_that_shape_a_reply_have_it_asked_again(load, cli, server):
    load(item(2), item(2, id="copy"))
    server.add(cli, "m")
    cli(*RUN)
    cli("model", "edit", "m", "--concurrency", 1, "--stream", *PRICED)
    cli(*RUN)
    assert len(server.calls) == 1
    cli("model", "edit", "m", "--temperature", 1)
    cli(*RUN)
    assert len(server.calls) == 2


@pytest.mark.parametrize(("fault", "words"), [(fails(401), "key"), (fails(402), "out of credit")])
def test_a_stopped_job_resumes_where_it_was(load, cli, server, fault, words):
    load(*map(item, range(10)))
    server.add(cli, "m", "--concurrency", 1)
    server.script = lambda call: fault if len(server.calls) > 3 else squares(call)
    stopped = cli(*RUN, status=1).json
    assert words in stopped["error"]
    assert (stopped["calls"], stopped["kept"], len(server.calls)) == ({"m": 3}, 0, 4)
    server.script = squares
    assert cli("job", "resume", stopped["job"], "--json").json["kept"] == 10
    assert len(server.calls) == 11


def test_a_missing_key_is_found_before_any_model_is_paid(load, cli, server):
    load(item(2))
    server.add(cli, "m")
    server.add(cli, "j", "--key-env", "NOBODY_SET_THIS")
    assert "NOBODY_SET_THIS" in cli(*RUN, "--judge", "j", status=1).err
    assert server.calls == []


@pytest.mark.parametrize("code", [400, 503])
def test_a_server_that_is_down_is_given_up(load, cli, server, code):
    load(*map(item, range(200)))
    server.add(cli, "m", "--retries", 0)
    server.script = lambda call: fails(code)
    said = cli(*RUN, status=1).err
    assert "m kept failing" in said
    assert f"HTTP {code}" in said
    assert len(server.calls) < 100


def test_a_dry_run_estimates_and_a_budget_holds(load, cli, server, project):
    load(*map(item, range(10)))
    server.add(cli, "m")
    assert cli(*RUN, "--dry-run").json["cost"] is None
    assert "needs prices" in cli(*RUN, "--budget", 1, status=1).err
    cli("model", "edit", "m", *PRICED)
    estimate = cli(*RUN, "--dry-run").json
    assert (estimate["calls"], estimate["output_tokens"], server.calls) == ({"m": 10}, 100, [])
    assert 0.3 < estimate["cost"] < 0.5

    stopped = cli(*RUN, "--budget", 0.2, status=1).json
    assert "budget of 0.20" in stopped["error"]
    assert 0.1 < stopped["cost"] == pytest.approx(0.04 * len(server.calls))
    assert stopped["cost"] <= 0.2
    assert cli(*RUN, "--dry-run").json["calls"] == {"m": 10 - len(server.calls)}
    cli(*RUN, "--budget", 5)
    assert cli("replies", "p", "--json").json["cost"] == pytest.approx(0.4)


def test_thinking_on_top_of_the_cap_is_in_the_cost_the_budget_and_the_estimate(load, cli, server):
    load(*map(item, range(10)))
    server.add(cli, "m", *PRICED)
    # Each call costs 0.02 for its input, 0.02 for its text and 0.2 for its thinking.
    server.script = lambda call: thinks("4", 100)
    stopped = cli(*RUN, "--budget", 0.9, status=1).json
    assert (len(server.calls), stopped["output_tokens"]) == (3, 330)
    assert stopped["cost"] == pytest.approx(0.72)
    assert cli(*RUN, "--dry-run").json["output_tokens"] == 7 * 110
    # The next job knows of the thinking before its first call.
    assert cli(*RUN, "--budget", 0.2, status=1).json["calls"] == {}


def test_a_budget_is_shared_by_the_panel_and_buys_no_second_try(load, cli, server):
    load(*map(item, range(10)))
    for name in "ab":
        server.add(cli, name, *PRICED)
    server.script = lambda call: says("")
    stopped = cli("difficulty", "p", "--models", "a,b", "--budget", 0.3, "--json", status=1).json
    assert stopped["cost"] == pytest.approx(0.04 * len(server.calls))
    assert stopped["cost"] <= 0.3
    assert min(stopped["calls"]["a"], stopped["calls"]["b"]) >= 2


def test_one_models_stop_loses_no_reply_of_another(load, cli, server, monkeypatch):
    monkeypatch.setattr("curation.inference.dispatcher.GRACE", timedelta())
    load(item(2))
    for name in "ab":
        server.add(cli, name)
    broke = replace(fails(402), delay=0.5)
    server.script = lambda call: broke if call.model == "a" else says("4", delay=1.5)
    assert cli("difficulty", "p", "--models", "a,b", "--json", status=1).json["calls"] == {"b": 1}


def test_a_resumed_job_waits_for_the_replies_of_the_cancelled_one(load, cli, server):
    load(item(2))
    due = []

    def script(call):
        resume_job(COMMAND_LINE, cancel_job(COMMAND_LINE, Job.objects.active().get()))
        due.append(Job.objects.due().exists())
        connection.close()
        return says("4", delay=1.5)

    server.add(cli, "m")
    server.script = script
    assert (cli(*RUN).json["kept"], due) == (1, [False])


def test_the_page_estimates_before_it_spends(load, cli, server, cora):
    load(item(2))
    server.add(cli, "m", *PRICED)
    form = {"models": ["m"], "judge": "builtin", "keep": "1"}
    assert "Nothing was called" in cora.page("/p/p/difficulty/", {**form, "dry_run": ""})
    assert not Job.objects.active().exists()
    cora.page("/p/p/difficulty/", form)
    assert finish_jobs().result["cost"] == cora.get("projects/p/spending/")["cost"] == 0.04


@pytest.mark.parametrize("erased", [False, True])
def test_a_reply_that_comes_after_a_cancel_is_kept_unless_erased(load, cli, server, erased):
    (query,) = load(item(2))

    def script(call):
        cancel_job(COMMAND_LINE, Job.objects.active().get())
        if erased:
            erase_query(COMMAND_LINE, query)
        connection.close()
        return says("A numbat says 4", delay=1.5)

    server.add(cli, "m")
    server.script = script
    assert "cancelled" in cli(*RUN, status=1).err
    assert query.project.answers.count() == (not erased)


def test_erasure_reaches_what_judges_and_screens_said(load, cli, server):
    (query,) = load({"question": "Is the bilby mine?"})
    server.add(cli, "m")
    reply = opinion("A bilby", clear=False)
    server.script = lambda call: says(
        reply + " [[3]]" * ("grading" in call.prompt), reasoning="bilby"
    )
    server.add(cli, "drafter")
    cli("draft", "p", "--model", "drafter")
    cli(*RUN, "--judge", "m")
    cli("screen", "p", "--model", "m")
    assert on_disk("bilby")
    cli("erase", "p", query.pk)
    assert not on_disk("bilby")
