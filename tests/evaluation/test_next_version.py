"""Retiring and refilling, following the traffic, and released metadata."""

import html
import json
import re

import pytest

from tests.support import item, on_disk


def row(number, **fields):
    return item(number, category="odd" if number % 2 else "even", **fields)


def release(cli, version, name):
    cli("set", "approve", "p", name, "--as", "cora")
    cli("release", "p", version, "--set", name)


def numbers_in(project, name):
    queries = project.sets.get(name=name).queries
    return {int(each[1:]) for each in queries.values_list("source_id", flat=True)}


@pytest.fixture
def first(verified, cli, cora):
    """Version 1.0 has q2 to q11. Ten more are verified."""
    verified(*map(row, range(2, 12)))
    cli("set", "create", "p", "first")
    release(cli, "1.0", "first")
    verified(*map(row, range(12, 22)))


@pytest.fixture
def leak(cli, file):
    def run(*numbers):
        cli("dedup", "p", "--fast", "--against", file(list(map(item, numbers)), "training.jsonl"))

    return run


NEXT = ("set", "create", "p", "second", "--from-release", "--without", "overlap,saturated")


def test_spent_items_are_replaced_and_the_card_says_why(first, leak, record, cli, cora, project):
    record("j", a=[9] * 10, b=[9, 9, 9] + [2] * 7)
    leak(2, 11, 12)
    cli(*NEXT, "--refill")
    numbers = numbers_in(project, "second")
    assert numbers & set(range(2, 13)) == set(range(5, 11))
    assert sorted(number % 2 for number in numbers) == [0] * 5 + [1] * 5

    release(cli, "2.0", "second")
    diff = cli("diff", "p", "1.0", "2.0", "--json").json
    assert diff["retired"] == {"overlap": [1, 10], "saturated": [2, 3]}
    for text in (diff["notes"], cora.get("projects/p/releases/2.0/card/")["markdown"]):
        assert "retired as leaked | 2" in text
        assert "every recent model passed them | 2" in text
    cli("set", "create", "p", "third", "--from-release")
    assert not numbers_in(project, "third") & {2, 3, 4, 11}


def test_a_fifth_stays_to_link_the_versions_but_no_leaked_item(first, leak, record, cli, project):
    record("j", a=[9] * 10, b=[6, 7, 7] + [9] * 7)
    leak(2)
    cli(*NEXT, "--refill")
    assert numbers_in(project, "second") & set(range(2, 12)) == {3, 4}


def test_one_model_saturates_nothing(first, record, cli):
    record("j", a=[9] * 10)
    assert cli(*NEXT, "--json").json["retired"] == {}


def test_a_version_that_changes_nothing_says_so(first, cli):
    assert "Nothing was retired" in cli(*NEXT, "--refill").err
    cli("set", "approve", "p", "second", "--as", "cora")
    assert "exactly the items of 1.0" in cli("release", "p", "2.0", "--set", "second").err
    cli("set", "create", "p", "third", "--from-release", "--size", 12)
    cli("set", "approve", "p", "third", "--as", "cora")
    assert "exactly" not in cli("release", "p", "3.0", "--set", "third").err


def test_a_set_that_has_spent_items_proposes_to_retire_them(first, leak, cli, cora, project):
    leak(2)
    created = cli("set", "create", "p", "second", "--from-release", "--size", 10)
    assert "Leaked: found in another file" in created.err
    cli("set", "approve", "p", "second", "--as", "cora")
    path = f"sets/{project.sets.get(name='second').pk}/"
    assert "Retire them, and refill" in cora.page(f"/p/p/{path}")
    assert "Retire them, and refill" not in cora.page(f"/p/p/{path}retire/", {})
    shown = cora.get(path)
    assert (shown["items"], shown["approved"], shown["to_retire"]) == (10, False, {})
    assert 2 not in numbers_in(project, "second")
    assert "No item" in cora.post(f"{path}retire/", 400)["detail"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--refill"], "need a release"),
        (["--from-release", "--without", "old"], "old"),
        (["--where", "feedback"], "KEY=VALUE"),
        (["--since", "March"], "since"),
    ],
)
def test_a_recipe_that_makes_no_sense_is_refused(first, cli, options, words):
    assert words in cli("set", "create", "p", "s", *options, status=1).err


def test_a_set_is_made_from_a_slice_in_which_copies_count(verified, load, cli, project):
    verified(
        row(2, feedback="down", timestamp="2026-03-31T12:00:00Z"),
        row(3, feedback="down", timestamp="2026-04-01T12:00:00Z"),
        row(4, feedback="up", timestamp="2026-03-02T12:00:00Z"),
        row(5, feedback="up", timestamp="2026-03-02T12:00:00Z"),
    )
    load(row(4, id="copy", feedback="down", timestamp="2026-03-05T12:00:00Z"), "hello")
    cli("dedup", "p", "--fast")
    slice = ("--where", "feedback=down", "--until", "2026-03-31")
    coverage = cli("set", "create", "p", "s", *slice, "--json").json["coverage"]
    assert numbers_in(project, "s") == {2, 4}
    shares = [(each["name"], each["of_set"], each["of_traffic"]) for each in coverage["categories"]]
    assert shares == [("even", 1, 0.6), ("odd", 0, 0.4)]


def test_a_set_names_the_topics_that_it_lacks(verified, load, cli, cora):
    verified(*map(row, range(2, 8)))
    load(*(f"How do I bake {food}?" for food in ["bread", "a cake", "buns", "a pie", "scones"]))
    cli("topic", "find", "p", "--count", 2)
    made = cli("set", "create", "p", "s", "--json").json
    (lacking,) = made["coverage"]["lacking"]
    assert ("bake" in lacking["name"], lacking["of_traffic"]) == (True, round(5 / 11, 4))
    assert lacking["name"] in cora.page(f"/p/p/sets/{made['id']}/")


def test_only_chosen_metadata_is_released_and_scores_break_down_by_it(
    verified, record, board, cli, cora, tmp_path
):
    plans = {2: "free", 3: "free", 4: "quokka"}
    queries = verified(*(row(n, plan=plan, user="kim") for n, plan in plans.items()), row(5))
    cli("set", "create", "p", "first")
    release(cli, "1.0", "first")
    record("j", a=[2, 4, 9, 7])
    assert "publishing --metadata" in cli("leaderboard", "p", "1.0", "--by", "plan", status=1).err

    cli("publishing", "p", "--metadata", "plan")
    cli("set", "create", "p", "second", "--from-release")
    release(cli, "2.0", "second")
    for version, metadata in (("1.0", None), ("2.0", {"plan": "free"})):
        out = tmp_path / version
        cli("export", "p", version, "--out", out)
        cli("verify", out)
        (items,) = out.glob("*.jsonl")
        assert json.loads(items.read_text().splitlines()[0]).get("metadata") == metadata
        assert "kim" not in items.read_text()
    slices = board("--by", "plan", version="2.0")["slices"]
    assert [(each["value"], each["scores"]["a"]) for each in slices] == [
        ("free", 3),
        ("", 7),
        ("quokka", 9),
    ]
    assert "quokka" in cora.page("/p/p/leaderboard/2.0/?by=plan")
    cli("erase", "p", queries[2].pk)
    assert not on_disk("quokka")


def test_weighing_by_traffic_counts_every_copy(verified, load, record, board, cli, cora):
    verified(row(2), row(3), row(4))
    cli("set", "create", "p", "first")
    release(cli, "1.0", "first")
    load(*(row(2, id=f"copy {n}") for n in range(7)))
    cli("dedup", "p", "--fast")
    record("j", a=[10, 1, 4])
    assert board()["models"][0]["overall"] == 4
    assert board("--weight", "traffic")["models"][0]["overall"] == (8 * 10 + 1 + 4) / 10


def test_a_viewer_reads_cards_and_scores_and_no_item(squares, record, vera, cli):
    record("j", a=[9, 9, 2, 2], **{"<b>": [1, 1, 1, 1]})
    pages = ["/", "/p/p/", "/p/p/releases/", "/p/p/releases/1.0/", "/p/p/leaderboard/1.0/"]
    for path in [*pages, "/p/p/trend/"]:
        page = vera.page(path)
        assert "squared" not in page
        for link in set(re.findall(r'href="(/p/[^"]*)"', page)):
            assert vera.pages.get(html.unescape(link), follow=True).status_code == 200, link
    assert "A viewer" in vera.get("projects/p/status/", 403)["detail"]

    file = vera.page("/p/p/leaderboard/1.0/download/?type=html")
    for text in (file, cli("leaderboard", "p", "1.0", "--format", "html").out):
        assert ("5.50" in text, "&lt;b&gt;" in text) == (True, True)
        assert not re.search("squared|<script|<link|(href|src)=", text)


def test_a_member_who_becomes_a_viewer_holds_no_task(load, cli, ann, ben):
    load(item(2))
    cli("route", "p")
    task = ann.next()
    cli("member", "set", "p", "ann", "--role", "viewer")
    ann.submit(task, 403, verdict="accept")
    assert ben.next()["id"] == task["id"]


def test_erasure_reaches_another_items_released_metadata(verified, cli, cora):
    secret = "My neighbour keeps a quokka in the shed behind the old mill, is that legal?"
    queries = verified(row(2, title=f"Re: {secret}"), row(3))
    cli("publishing", "p", "--metadata", "title")
    cli("set", "create", "p", "first")
    release(cli, "1.0", "first")
    erased = verified({"question": secret, "reference": "No."})[len(queries)]
    assert cli("erase", "p", erased.pk, "--json").json["withdrawn"] == ["1.0"]
    assert not on_disk("quokka")


def test_a_missing_score_is_no_pass(first, record, cli):
    record("j", a=[9] * 10, b=[9] * 10, c=[1] * 5)
    assert cli(*NEXT, "--json").json["retired"] == {}


def test_a_refill_keeps_to_the_sets_slice_and_says_what_it_lacks(verified, leak, cli, project):
    verified(*(item(n, feedback="down" if n < 8 else "up") for n in (2, 4, 6, 8, 10)))
    cli("set", "create", "p", "s", "--where", "feedback=down")
    cli("set", "remove", "p", "s", project.queries.get(source_id="q6").pk)
    leak(2, 4)
    assert "uncategorised (1)" in cli("set", "retire", "p", "s").err
    assert numbers_in(project, "s") == {6}
