import re

import pytest

QUOTE = [{"url": "", "quote": "The tower stands 330 m tall."}]


@pytest.fixture
def dispute(load, cli, cora, ann, ben):
    """Cora's task. Revision 2 contradicts its quote, and revision 3 does not."""
    load("How tall is the tower?")
    cli("route", "p")
    for height, verdict in ((300, "revise"), (330, "reject")):
        ann.submit(ann.next(), reference=f"The tower is **{height} metres** tall.", evidences=QUOTE)
        ben.submit(ben.next(), verdict=verdict, comment="No.")
    cli("policy", "p", "--blocking", "evidence-conflict")
    return cora.next()


def chosen_in(page):
    return int(re.search(r'name="version" value="(\d+)" checked', page)[1])


def test_the_checks_are_those_of_the_chosen_revision(dispute, project, cora):
    path = f"/p/p/adjudicate/{dispute['id']}/"
    page = cora.page(path)
    assert "Nothing found" in page
    assert "<strong>330 metres</strong>" in page
    box = 'name="dismiss-evidence-conflict"'
    assert box in cora.page(f"/p/p/tasks/{dispute['id']}/live/", {"version": 2})
    refused = cora.page(path, {"verdict": "accept", "version": 2})
    assert (box in refused, chosen_in(refused)) == (True, 2)
    cora.page(path, {"verdict": "accept", "version": 2, "dismiss-evidence-conflict": "No aerial."})
    query = project.queries.get()
    assert (query.stage, "300" in query.current.reference) == ("verified", True)


def test_the_chosen_revision_is_the_one_that_is_sent_back(dispute, project, cora, ann):
    cora.submit(dispute, verdict="revise", version=2, comment="Go on from this one.")
    page = ann.page(f"/p/p/write/{ann.next()['id']}/")
    assert "Go on from this one." in page
    assert re.search(r'<textarea name="reference"[^>]*>\s*The tower is \*\*300', page)


def test_the_choice_is_saved_until_there_is_a_newer_revision(dispute, cli, cora):
    content = {"comment": "The first was right.", "version": 2}
    cora.put(f"tasks/{dispute['id']}/draft/", content=content, version=0)
    page = cora.page(f"/p/p/adjudicate/{dispute['id']}/")
    assert (chosen_in(page), "Nothing found" in page) == (2, False)
    cli("query", "edit", "p", dispute["query"], "--reference", "It is 330 m tall.")
    if (task := cora.next())["kind"] == "verify":
        cora.submit(task, verdict="reject", comment="Hm.")
    assert chosen_in(cora.page(f"/p/p/adjudicate/{cora.next()['id']}/")) == 4
