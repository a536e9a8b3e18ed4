from benchwright.access import Actor
from benchwright.models import EntryPoint
from curation.funnel import funnel_of
from tests.support import finish_jobs, item
from workspace.advice import next_step
from workspace.steps import steps_of


def test_the_funnel_adds_up_and_each_count_links_to_its_rows(load, cli, file, project, ann, cora):
    load(*map(item, range(1, 9)), item(1, id="copy"), "No answers", {"id": "no question"}, "Hello!")
    load(item(1))
    cli("dedup", "p")
    cli(
        "record",
        "p",
        file([{"question_id": f"q{n}", "model_id": "a", "answer": "1"} for n in range(1, 9)]),
    )
    cli("difficulty", "p", "--models", "a")
    cli("route", "p", "--limit", 3)
    ann.submit(ann.next(), verdict="accept")

    status = cli("status", "p", "--json").json
    assert status == ann.get("projects/p/status/")
    assert [status[key] for key in ("read", "added", "known", "rejected")] == [13, 11, 1, 1]
    assert [status[key] for key in ("kept", "dropped", "routed", "verified")] == [5, 6, 3, 1]
    steps = steps_of(project, funnel_of(project))
    assert [step.onward for step in steps[:-1]] == [step.count for step in steps[1:]]
    for link in [*steps[1:], *(part for step in steps[1:] for part in step.rest)]:
        assert f'id="found">{link.count}<' in cora.page(link.url), link


def test_the_front_page_leads_a_curator_down_the_road(project, cora, ann, ben, load, cli, file):
    def advice():
        return next_step(Actor(cora.user, EntryPoint.PAGE), project, funnel_of(project)).button

    assert advice() == "Upload a log"
    load(item(2, category="x"), item(3, category="y"), item(4))
    for stage in ("dedup", "classify"):
        assert advice() == stage.title()
        cora.page(f"/p/p/{stage}/", {})
        finish_jobs()
    assert advice() == "Difficulty"
    cli(
        "record",
        "p",
        file([{"question_id": f"q{n}", "model_id": "a", "answer": "1"} for n in (2, 3, 4)]),
    )
    cli("difficulty", "p", "--models", "a")
    assert advice() == "Route"
    cora.post("projects/p/route/", 202)
    finish_jobs()
    assert advice() == "Verify"
    assert "References are waiting to be verified." in cora.page("/p/p/")
    while task := ann.next():
        ann.submit(task, verdict="accept")
    assert advice() == "Make a set"
    cli("set", "create", "p", "s")
    assert advice() == "Review the set"
    cli("set", "approve", "p", "s", "--as", "cora")
    assert advice() == "Cut a release"
