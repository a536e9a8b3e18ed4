"""The side bar and its tabs, folded options, and renaming and archiving a project."""

import re

from benchwright.ui import navigation
from tests.support import finish_jobs, item


def links_in(page, nav):
    (found,) = re.findall(rf'<nav class="{nav}".*?</nav>', page, re.S)
    return re.findall(r'<a href="([^"]+)"', found)


def test_every_page_is_two_clicks_away_in_a_short_side_bar(cora, ann):
    sections = links_in(cora.page("/p/p/"), "side")
    assert len(sections) <= 15
    reached = set(sections)
    for url in sections:
        page = cora.page(url)
        assert re.search(rf'<a href="{url}"[^>]* aria-current', page), url
        if "tabs section" in page:
            reached.update(links_in(page, "tabs section"))
    assert len(reached) == len(navigation._TABS)
    for_annotators = ["/p/p/", "/p/p/write/", "/p/p/releases/", "/p/p/leaderboard/"]
    assert links_in(ann.page("/p/p/"), "side") == for_annotators


def test_the_side_bar_opens_the_queue_that_has_work(load, cli, ann):
    load(item(1), item(2))
    cli("route", "p")
    assert "/p/p/verify/" in links_in(ann.page("/p/p/"), "side")
    counts = ann.page("/p/p/counts/?page=/p/p/write/")
    found = dict(re.findall(r'id="([\w-]+)"[^>]*>(\w*)<', counts))
    assert found == {
        "waiting-annotate": "2",
        "count-write": "",
        "count-verify": "2",
        "count-rate": "",
    }


def test_a_stage_leads_with_its_result_and_folds_rare_options(load, cli, file, cora):
    load(item(1), item(2), item(3))
    cli(
        "record",
        "p",
        file([{"question_id": f"q{n}", "model_id": "a", "answer": "1"} for n in "123"]),
    )
    shown, folded = cora.page("/p/p/difficulty/").split('<details class="more">')
    assert re.findall(r'name="(models|judge|sample|quorum|keep|by|budget)"', shown) == [
        *("models", "judge", "sample")
    ]
    assert 'name="quorum"' in folded
    wrong = cora.page("/p/p/difficulty/", {"models": "a", "judge": "builtin", "keep": 7})
    assert '<details class="more" open>' in wrong

    cli("difficulty", "p", "--models", "a", "--sample", 2)
    page = cora.page("/p/p/difficulty/")
    assert (
        page.index("What is kept") < page.index('class="card again"') < page.index('name="judge"')
    )
    assert re.findall(r'class="button primary"[^>]*>([^<]+)', page) == ["Score the rest…"]
    cli("difficulty", "p", "--models", "a")
    page = cora.page("/p/p/difficulty/")
    assert re.findall(r'class="button primary"[^>]*>([^<]+)', page) == ["Next stage: Route →"]


def test_a_project_is_renamed_at_each_entry_point(cli, cora, ann):
    assert "<h1>First</h1>" in cora.page("/p/p/settings/", {"name": "First"}) + cora.page("/p/p/")
    assert cora.patch("projects/p/", name="Second")["name"] == "Second"
    assert cli("project", "rename", "p", "第三", "--json").json["name"] == "第三"
    assert "at most 200" in cli("project", "rename", "p", "x" * 201, status=1).err
    ann.patch("projects/p/", 403, name="Mine")
    assert ann.get("projects/p/")["name"] == "第三"


def test_an_archived_project_can_be_read_exported_and_erased_and_not_changed(
    adopt, load, cli, file, cora, ann, project, tmp_path
):
    adopt("1.0", item(1))
    query = load(item(2))[-1]
    cora.post("projects/p/route/", 202)
    assert "already running" in cora.patch("projects/p/", 409, archived=True)["detail"]
    finish_jobs()
    cora.page("/p/p/settings/", {"archived": "yes"})

    assert 'class="card tile"' not in ann.page("/")
    assert "Archived projects (1)" in ann.page("/")
    assert "This project is archived" in ann.page("/p/p/")
    assert "is archived" in cli("ingest", "p", file(["Why?"]), status=1).err
    assert "is archived" in cli("query", "drop", "p", query.pk, status=1).err
    ann.post("projects/p/tasks/next/", 409)
    assert (project.queries.kept().count(), project.tasks.get().holder) == (2, None)
    cli("export", "p", "1.0", "--out", tmp_path / "out")
    cli("erase", "p", project.queries.first().pk)

    assert cli("project", "list", "--json").json["projects"][0]["archived_at"]
    cli("project", "restore", "p")
    assert ann.next()
