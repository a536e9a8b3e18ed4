"""A new project's front page, from its first log to its first tasks."""

import re

from tests.model_server import says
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
