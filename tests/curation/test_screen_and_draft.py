import re

import pytest

from tests.model_server import fails, opinion, says
from tests.support import finish_jobs, item

SCREEN = ("screen", "p", "--model", "m", "--json")
DRAFT = ("draft", "p", "--model", "m", "--json")


def column(cli, name):
    return [row[name] for row in cli("queries", "p").rows]


@pytest.fixture
def screened(load, cli, server):
    def script(call):
        if "Oslo" in call.prompt:
            return says(opinion("It asks about today.", timeless=False))
        return says("Hard to say." if "wombat" in call.prompt else opinion())

    server.add(cli, "m")
    server.script = script
    queries = load("Is it raining in Oslo?", "Why is the sky blue?", "What is a wombat?")
    result = cli(*SCREEN).json
    assert (result["kept"], result["dropped"], result["failed"]) == (1, 1, 1)
    return queries


def test_an_unsuitable_query_is_dropped_with_its_reasons(screened, cli, cora, server):
    assert column(cli, "dropped") == ["unsuitable", None, None]
    said = cora.get("projects/p/screenings/")["results"]
    assert [(row["faults"], row["reason"]) for row in said] == [
        (["timeless"], "It asks about today."),
        ([], "Fine."),
    ]
    for path in ("screen/?fault=timeless", f"queries/{screened[0].pk}/"):
        assert "It asks about today." in cora.page(f"/p/p/{path}")
    assert "Oslo" not in cora.page("/p/p/screen/?fault=clear")
    assert (cli(*SCREEN).json["dropped"], len(server.calls)) == (1, 4)


def test_a_person_overrules_the_screen_for_good(screened, cli):
    cli("query", "restore", "p", screened[0].pk)
    assert cli(*SCREEN).json["dropped"] == 0


def test_a_criterion_can_be_ignored_without_a_call(screened, cli, cora, server):
    cora.page("/p/p/screen/", {"model": "m", "ignore": ["timeless"]})
    assert finish_jobs().result["dropped"] == 0
    assert column(cli, "dropped") == [None] * 3
    cora.post("projects/p/screen/", 202, model="m")
    assert (finish_jobs().result["dropped"], len(server.calls)) == (1, 4)


def test_a_later_copy_of_an_unsuitable_query_stays_out(screened, load, cli):
    load({"id": "copy", "question": "is it raining in oslo"})
    cli("dedup", "p")
    assert column(cli, "dropped") == ["unsuitable", None, None, "duplicate"]


def test_a_draft_is_marked_until_a_person_has_written_it(load, cli, server, ann, cora):
    bare, _given = load(item(2, reference=""), item(3))
    server.add(cli, "m")
    server.script = lambda call: says("Four.")
    assert cora.post("projects/p/draft/", model="m", dry_run=True)["calls"] == {"m": 1}
    assert cli(*DRAFT).json["drafted"] == 1
    assert column(cli, "reference") == ["Four.", "9"]
    assert column(cli, "reference_origin") == ["model", "file"]
    assert "Drafted by a model" in cora.page(f"/p/p/queries/{bare.pk}/")
    alone = cli("difficulty", "p", "--models", "m", "--keep", 1)
    assert "the panel's only model drafted the reference" in alone.err
    server.add(cli, "other")
    cli("difficulty", "p", "--models", "other", "--keep", 1)

    assert cli("route", "p", "--json").json["write"] == 1
    task = ann.next(kind="write")
    assert task["drafted"]
    assert 'data-start="draft"' in ann.page(f"/p/p/write/{task['id']}/")
    assert cli(*DRAFT, "--replace").json["drafted"] == 0
    ann.submit(task, reference="4")
    assert column(cli, "reference_origin") == ["person", "file"]


def test_a_failed_or_cut_off_reply_is_no_draft(load, cli, server):
    load("Why 1?", "Why 2?")
    server.add(cli, "m", "--score-cut-off")
    server.script = lambda call: fails(400) if "1?" in call.prompt else says("Bec", "length")
    assert cli(*DRAFT, status=1).json["failed"] == 2
    assert column(cli, "reference") == ["", ""]


def test_drafts_are_sampled_once_and_replaced_only_on_request(load, cli, server, cora):
    load("Why 1?", "Why 2?", "Why 3?")
    server.script = lambda call: says(call.model)
    for name in "mn":
        server.add(cli, name)
    assert [cli(*DRAFT, "--sample", 2).json["drafted"] for _ in range(2)] == [2, 0]
    cora.page("/p/p/draft/", {"model": "n"})
    finish_jobs()
    assert sorted(column(cli, "reference")) == ["m", "m", "n"]
    assert cli(*DRAFT, "--replace").json["drafted"] == 1


def test_a_copys_reference_replaces_a_draft(load, cli, server):
    load(item(2, reference=""))
    server.add(cli, "m")
    cli(*DRAFT)
    load(item(2, id="copy"))
    cli("dedup", "p")
    assert {row["reference"] for row in cli("queries", "p").rows if not row["dropped"]} == {"4"}


def test_a_score_against_a_draft_is_labelled_so(load, cli, server, cora):
    drafted, given = load("Why is the sky blue?", {"question": "Why?", "reference": "Because."})
    for name in ("a", "b"):
        server.add(cli, name)
    server.script = lambda call: says("Light scatters.")
    cli("draft", "p", "--model", "a")
    cli("difficulty", "p", "--models", "a,b", "--keep", 1)
    # The score stays what it was when a person writes the reference.
    cli("query", "edit", "p", drafted.pk, "--reference", "Rayleigh scattering.")
    draft, reference = "Against a model's draft", "Against the reference"

    def labels(path):
        page = cora.page(f"/p/p/{path}").replace("&#x27;", "'")
        shown = re.sub(r"<(select|label).*?</\1>", "", page, flags=re.DOTALL)
        return [label for label in (draft, reference) if label in shown]

    assert labels(f"queries/{drafted.pk}/") == labels("queries/?against_draft=true") == [draft]
    assert labels(f"queries/{given.pk}/") == labels("queries/?against_draft=false") == [reference]
    assert labels("difficulty/") == [draft, reference]
    assert cora.get("projects/p/queries/?basis=reference")["count"] == 2
