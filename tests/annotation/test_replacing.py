"""Replacing a flagged name changes neither who wrote a query nor what the stages do with it."""

from importlib import import_module

import pytest
from django.apps import apps

from tests.model_server import says

QUESTION = "My name is Dana Whitfield. Write my CV."


@pytest.fixture
def replace(project, cora):
    def run(query):
        cora.post(f"findings/{query.findings.get(name='personal-name').pk}/replace/")
        query.refresh_from_db()

    return run


@pytest.fixture
def replace_as_before(project, cli, cora):
    """What version 0.1.0 did for the button: an edit, and the flag's dismissal."""

    def run(query):
        query.refresh_from_db()
        reference = query.current.reference.replace("Dana Whitfield", "[NAME]")
        fields = {"question": query.current.question.replace("Dana Whitfield", "[NAME]")}
        number = query.current.number
        cora.patch(f"queries/{query.pk}/", revision=number, reference=reference, **fields)
        cora.post(f"findings/{query.findings.get(name='personal-name').pk}/dismiss/", 204)

    return run


@pytest.fixture
def draft(cli, server):
    server.add(cli, "m")
    server.script = lambda call: says("Dana Whitfield, engineer.")
    return lambda: cli("draft", "p", "--model", "m", "--json").json


def test_it_is_still_merged_and_drafted(load, cli, replace, draft, project):
    queries = load(QUESTION, QUESTION.replace("Dana Whitfield", "Omar Haddad"))
    cli("dedup", "p", "--fast")
    assert project.queries.kept().count() == 2
    for query in queries:
        replace(query)
    assert cli("dedup", "p", "--fast", "--json").json["exact"] == 1
    draft()
    assert project.queries.kept().get().current.is_drafted


@pytest.mark.parametrize("routed_first", [False, True])
def test_a_models_draft_stays_a_draft(load, cli, replace, draft, ann, cora, routed_first):
    (query,) = load(QUESTION)
    draft()
    if routed_first:
        cli("route", "p")
    replace(query)
    cli("route", "p")
    assert (query.current.reference, query.current.is_drafted) == ("[NAME], engineer.", True)
    assert not query.touched
    assert "Personal data replaced" in cora.page(f"/p/p/queries/{query.pk}/")
    assert ann.next()["kind"] == "write"


def test_a_reference_stays_its_writers(load, cli, replace, ann, ben, cora):
    (query,) = load(QUESTION)
    cli("route", "p")
    ann.submit(ann.next(), reference="Dana Whitfield, engineer.")
    replace(query)
    assert ann.next() is None
    # The curator wrote none of it, and so may verify it. It goes back to its writer.
    cora.submit(cora.next(), verdict="revise", comment="Say more.")
    assert ben.next() is None
    assert ann.next()["reference"] == "[NAME], engineer."


def test_what_was_recorded_still_scores_it(load, cli, file, replace):
    (query,) = load({"id": "1", "question": QUESTION})
    said = {"answer": "Dear Dana Whitfield", "rater": "r", "score": 2}
    cli("record", "p", file([{"question_id": "1", "model_id": m, **said} for m in "ab"]))
    replace(query)
    cli("difficulty", "p", "--models", "a,b", "--judge", "r")
    query.refresh_from_db()
    assert query.difficulty == pytest.approx(0.8)
    assert query.project.answers.last().text == "Dear [NAME]"


def test_an_older_home_is_mended(load, cli, cora, ann, replace_as_before, draft, project):
    drafted, edited, reworded = load(*(f"{QUESTION} {ask}" for ask in ("Now.", "Soon.", "Later.")))
    draft()
    replace_as_before(drafted)
    replace_as_before(edited)
    cli("query", "edit", "p", edited.pk, "--reference", "My own words.")
    cli("query", "edit", "p", reworded.pk, "--question", "Write a CV for [NAME].", "--as", "cora")
    cora.post(f"findings/{reworded.findings.first().pk}/dismiss/", 204)
    cli("route", "p")

    def states():
        queries = project.queries.all()
        return [(each.touched, each.current.reference_origin, each.stage) for each in queries]

    before = states()
    assert before[0] == (True, "person", "verify")
    import_module("annotation.migrations.0003_redactions_are_no_work").mend(apps, None)
    assert states() == [(False, "model", "write"), *before[1:]]
    task = drafted.tasks.get(state="open")
    assert (task.kind, task.priority) == ("write", 0)


def test_undoing_a_merge_takes_back_its_reference_after_a_name_was_replaced(load, cli, replace):
    (kept,) = load(QUESTION)
    cli("dedup", "p", "--fast")
    copy = load({"id": "copy", "question": QUESTION, "reference": "An engineer."})[-1]
    cli("dedup", "p", "--fast")
    replace(kept)
    assert kept.current.reference == "An engineer."
    cli("query", "restore", "p", copy.pk)
    kept.refresh_from_db()
    assert (kept.current.question, kept.current.reference, kept.current.reference_origin) == (
        "My name is [NAME]. Write my CV.",
        "",
        "",
    )
