"""A new project's front page, from its first log to its first tasks."""

import re

from tests.model_server import fails, says
from tests.support import finish_jobs, item

WORDS = ["Square", "Spell", "Factorise", "Halve", "Who wears shirt", "What happened in year"]
PANEL = {"models": ["m"], "judge": "builtin", "keep": 0.5, "by": "hardest"}


def open_step(page):
    return re.search(r'aria-current="step">\s*<h3>([^<]+)', page)[1]


def test_each_step_opens_when_the_last_is_done(project, load, cli, cora, ann, server):
    assert open_step(cora.page("/p/p/")) == "Upload a log"
    assert "From a log to tasks" not in ann.page("/p/p/")
    load(*(item(n, question=f"{word} {n}?") for n, word in enumerate(WORDS)))
    assert open_step(cora.page("/p/p/")) == "Choose the categories"
    ann.page("/p/p/", {"step": "taxonomy", "taxonomy": "alignbench"})
    assert open_step(cora.page("/p/p/", {"step": "taxonomy", "taxonomy": "own"})) == "Add models"
    assert not project.categories.exists()

    server.add(cli, "m", "--price-in", 1000, "--price-out", 1000)
    server.script = lambda call: says("No idea.")
    sample = {"step": "sample", "sample": 2, **PANEL}
    assert "Nothing was called" in cora.page("/p/p/", sample | {"dry_run": ""})
    assert "This field is required" in cora.page("/p/p/", sample | {"sample": ""})
    cora.page("/p/p/", sample)
    finish_jobs()
    page = cora.page("/p/p/")
    assert (open_step(page), len(server.calls)) == ("Run the whole log", 2)
    assert "<b>0.06</b>" in page
    assert "Queries still to score: 4." in page

    # The sample's form, from a page that is out of date, must not start the whole run.
    cora.page("/p/p/", sample)
    assert not project.jobs.active().exists()
    assert open_step(cora.page("/p/p/?sample")) == "Try a sample, and see its cost"
    cora.page("/p/p/", {"step": "run", **PANEL})
    finish_jobs()
    assert (len(server.calls), project.tasks.count()) == (6, 3)
    assert "From a log to tasks" not in cora.page("/p/p/")


def test_labels_that_the_chosen_taxonomy_lacks_are_pointed_out(project, load, cora):
    load(item(1, category="sums"), item(2, category="riddles"))
    page = cora.page("/p/p/", {"step": "taxonomy", "taxonomy": "general"})
    assert "Map or clear them" in page
    assert project.categories.exists()


def test_the_sample_of_a_log_that_was_undone_does_not_count(project, load, cli, cora, server):
    load(item(1), item(2))
    server.add(cli, "m")
    server.script = lambda call: says("No idea.")
    cora.page("/p/p/", {"step": "taxonomy", "taxonomy": "own"})
    cli("difficulty", "p", "--models", "m", "--sample", 2)
    assert open_step(cora.page("/p/p/")) == "Run the whole log"
    cli("source", "undo", "p", project.sources.get().pk)
    load(item(3), item(4))
    assert open_step(cora.page("/p/p/")) == "Try a sample, and see its cost"


def test_a_run_with_a_few_failed_calls_is_retried_and_routes_the_rest(
    project, cli, cora, server, file
):
    server.add(cli, "m", "--retries", 0)
    server.script = lambda call: fails(400) if "Spell" in call.prompt else says("No idea.")
    log = file([item(n, question=f"{word} {n}?") for n, word in enumerate(WORDS)])
    cli("run", "p", log, "--models", "m", "--keep", 1)
    run = project.jobs.get(stage="run")
    assert project.tasks.count() == 5
    assert f"/jobs/{run.pk}/remedy/" in cora.page("/p/p/")

    server.script = lambda call: says("No idea.")
    calls = len(server.calls)
    assert cli("job", "resume", run.pk, "--retry", "--json").json["routed"] == 1
    assert len(server.calls) == calls + 1
    assert "/remedy/" not in cora.page("/p/p/jobs/")
    cora.post(f"jobs/{run.pk}/remedy/", 400, retry=True)
