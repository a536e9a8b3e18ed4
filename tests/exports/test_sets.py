import random
from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchwright.models import Role
from exports.sets.composing import Candidate, compose, rank_candidates
from exports.sets.splits import SplitItem, assign_splits
from tests.exports.support import release
from tests.support import Person, item


@pytest.fixture
def queries(verified, cli, cora):
    queries = verified(item(2, category="x"), item(3, category="x"), item(4, category="y"))
    cli("set", "create", "p", "s")
    return queries


def show(cli, *verb):
    return cli("set", *(verb or ["show"])[:1], "p", "s", *verb[1:], "--json").json


def members(cora, **recipe):
    made = cora.post("projects/p/sets/", 201, name=str(recipe), **recipe)
    return [row["source_id"] for row in cora.get(f"sets/{made['id']}/items/")["results"]]


def test_a_set_takes_only_verified_queries(load, cli):
    (query,) = load("Unrouted")
    assert "would be empty" in cli("set", "create", "p", "s", status=1).err
    assert "no verified query" in cli("set", "create", "p", "s", "--ids", query.pk, status=1).err


def test_a_set_is_composed_by_size_filters_quotas_or_hand(queries, verified, cli, cora):
    verified({"id": "zh", "question": "五的平方是多少？", "reference": "25", "category": "x"})
    assert members(cora, size=2) == ["q2", "q4"]
    assert members(cora, categories=["x"], languages=["en"]) == ["q2", "q3"]
    assert members(cora, search="3 squared") == ["q3"]
    assert members(cora, category_quotas={"x": 1}) == ["q2"]
    assert members(cora, category_quotas={"x": 1}, size=3) == ["q2", "q4"]
    assert members(cora, category_quotas={"x": 1}, language_quotas={"zh": 1}) == ["zh"]
    assert members(cora, ids=[queries[1].pk]) == ["q3"]
    for wrong in ({"categories": ["z"]}, {"category_quotas": {"z": 1}}, {"min_difficulty": 0.5}):
        cora.post("projects/p/sets/", 400, name="t", **wrong)
    short = cli("set", "create", "p", "t", "--category-quota", "y=3", "--json")
    assert "Short of its quota: y (2)" in short.err
    page = cora.page("/p/p/sets/", {"name": "u", f"category_quotas-{b'x'.hex()}": 9})
    assert "3 / 9" in page


def test_quotas_are_met_though_the_hardest_item_would_spoil_them():
    cells = [("x", "en"), ("y", "en"), ("x", "zh")]
    candidates = [Candidate(n, *cell, None, None) for n, cell in enumerate(cells)]
    assert compose([], candidates, None, {"x": 1, "y": 1}, {"en": 1, "zh": 1}) == [1, 2]


def best_by_brute_force(given, others, size, categories, languages):
    def counts(chosen):
        return [
            (quota, sum(name in (each.category, each.language) for each in chosen))
            for name, quota in (categories | languages).items()
        ]

    def fits(extra):
        before, after = counts(given), counts([*given, *extra])
        return all(n <= max(old) for old, (_quota, n) in zip(before, after, strict=True))

    def merit(extra):
        filled = sum(map(min, counts([*given, *extra])))
        return filled, len(extra) if size or not (categories or languages) else -len(extra)

    preferred = sorted(
        others, key=lambda c: -(c.category in categories) - (c.language in languages)
    )
    most = size - len(given) if size else len(others)
    # In the order of preference, and `max` returns the first of equals.
    choices = (extra for n in range(most + 1) for extra in combinations(preferred, n))
    return [each.id for each in (*given, *max(filter(fits, choices), key=merit))]


def test_composing_makes_the_best_choice_there_is():
    draw = random.Random(0)
    for _case in range(300):
        candidates = [
            Candidate(n, draw.choice("xyz"), draw.choice(["en", "zh", "fr"]), None, None)
            for n in range(draw.randint(1, 8))
        ]
        given = candidates[: draw.choice([0, 0, 1, 2])]
        size = draw.choice([None, len(given) + draw.randint(1, 5)])
        quotas = [
            {name: draw.choice([0, 1, 1, 1, 2, 2]) for name in names if draw.random() < 0.75}
            for names in ("xyz", ["en", "zh", "fr"])
        ]
        best = best_by_brute_force(given, candidates[len(given) :], size, *quotas)
        assert compose(given, candidates, size, *quotas) == best, (candidates, given, size, quotas)


def test_spreading_takes_each_topic_in_turn():
    candidates = [Candidate(n, "x", "en", 1 - n / 10, n // 3) for n in range(6)]
    assert compose([], rank_candidates(candidates, spread=False), 2, {}, {}) == [0, 1]
    assert compose([], rank_candidates(candidates, spread=True), 2, {}, {}) == [0, 3]


@given(st.lists(st.sampled_from("abc"), min_size=10, max_size=80), st.integers(0, 9))
def test_splits_are_seeded_stratified_and_stable(categories, seed):
    items = [SplitItem(n, category, str(n)) for n, category in enumerate(categories)]
    shares = {"dev": 0.2, "private": 0.3}
    splits = assign_splits(items, shares, seed, {})
    assert splits == assign_splits(items[::-1], shares, seed, {})
    counts = Counter((each.category, splits[each.id]) for each in items)
    for category, size in Counter(categories).items():
        assert all(abs(counts[category, name] - shares[name] * size) < 1.5 for name in shares)
    more = [*items[1:], *(SplitItem(-n, "d", f"new {n}") for n in range(1, 21))]
    later = assign_splits(more, shares, seed + 1, splits)
    assert all(later[each.id] == splits[each.id] for each in items[1:])
    assert {later[each.id] for each in more[-20:]} == {"test", "dev", "private"}


def test_a_later_set_keeps_the_private_split_without_being_told(queries, verified, cli, cora):
    def splits(version):
        rows = cora.get(f"projects/p/releases/{version}/items/")["results"]
        return [row["split"] for row in rows]

    assert (
        "together at most 1"
        in cli("set", "split", "p", "s", "--dev", 0.6, "--private", 0.6, status=1).err
    )
    show(cli, "split", "--private", 0.34)
    release(cli)
    verified(item(5), item(6), item(7))
    cli("set", "create", "p", "t", "--from-release", "--seed", 5)
    assert cli("set", "changes", "p", "t", "--json").json["added"] == [4, 5, 6]
    release(cli, "2.0", "t")
    assert splits("2.0")[:3] == splits("1.0")
    assert (splits("1.0").count("private"), splits("2.0").count("private")) == (1, 2)


def test_approvers_are_counted_and_one_objection_blocks(queries, cli, project):
    Person("carl", project, Role.CURATOR)
    cli("publishing", "p", "--approvers", 2)
    for _twice in range(2):
        assert show(cli, "approve", "--as", "cora")["approvals"] == ["cora"]
    assert "1 of 2" in cli("release", "p", "1.0", "--set", "s", status=1).err
    cli("publishing", "p", "--approvers", 1)
    assert not show(cli, "request-changes", "--comment", "Too few.", "--as", "carl")["approved"]
    assert "carl has requested" in cli("release", "p", "1.0", "--set", "s", status=1).err
    assert show(cli, "approve", "--as", "carl")["approved"]
    for name in ("carl", "cora"):
        cli("user", "disable", name)
    assert not show(cli)["approved"]


def test_no_edit_clears_another_curators_request(queries, cli, cora, project):
    Person("carl", project, Role.CURATOR)
    show(cli, "request-changes", "--comment", "Too easy.", "--as", "carl")
    for edit in (("remove", queries[0].pk), ("add", queries[0].pk), ("split", "--seed", 1)):
        assert show(cli, *edit)["changes_requested"] == ["carl"]
    assert "requested by carl" in cli("set", "approve", "p", "s", "--as", "cora").err
    assert "carl has requested" in cli("release", "p", "1.0", "--set", "s", status=1).err
    assert show(cli, "approve", "--as", "carl")["approved"]


def test_a_released_set_is_fixed_and_a_new_one_follows_it(queries, verified, cli, cora, ann):
    release(cli)
    new = verified(item(5))[-1]
    before = show(cli)
    assert before["released"] == ["1.0"]
    for verb, *rest in (
        ("add", new.pk),
        ("remove", queries[0].pk),
        ("split", "--private", 0.5),
        ("request-changes", "--comment", "No.", "--as", "cora"),
        ("waive", "checks", "--reason", "Fine.", "--as", "cora"),
    ):
        assert "released as 1.0" in cli("set", verb, "p", "s", *rest, status=1).err
    path = f"sets/{before['id']}/"
    cora.call("put", f"{path}items/{new.pk}/", 409)
    cora.call("delete", f"{path}items/{queries[0].pk}/", 409)
    cora.patch(path, 409, dev=0.5)
    page = cora.page(f"/p/p/{path}")
    assert "Start the next version" in page
    assert not any(words in page for words in ("Take out", "Change the shares", "Request changes"))
    assert show(cli) == before
    form = cora.page("/p/p/sets/?from_release=1.0")
    assert '"1.0" selected' in form
    assert "All other verified queries are added too" in form

    # A query is no part of the set's record, so its edit opens the review again.
    cli("query", "edit", "p", queries[0].pk, "--reference", "Four")
    ann.submit(ann.next(), verdict="accept")
    assert show(cli, "request-changes", "--comment", "No.", "--as", "cora")["changes_requested"]
    cli("set", "create", "p", "t", "--from-release")
    cli("set", "remove", "p", "t", queries[1].pk)
    assert release(cli, "2.0", "t")["items"] == 3


@pytest.mark.parametrize("edit", ["item", "members", "split", "taxonomy"])
def test_any_edit_voids_the_approval(queries, cli, ann, edit):
    assert show(cli, "approve", "--as", "cora")["approved"]
    assert show(cli, "comment", "Fine.", "--as", "cora")["approved"]
    if edit == "item":
        cli("query", "edit", "p", queries[0].pk, "--reference", "Four")
        assert "unverified" in cli("release", "p", "1.0", "--set", "s", status=1).err
        ann.submit(ann.next(), verdict="accept")
    elif edit == "members":
        assert [show(cli, verb, queries[0].pk)["items"] for verb in ("remove", "add")] == [2, 3]
    elif edit == "split":
        show(cli, "split", "--dev", 0.5)
    else:
        cli("taxonomy", "load", "p", "alignbench")
    assert "not approved" in cli("release", "p", "1.0", "--set", "s", status=1).err


def test_an_approval_does_not_rest_on_the_audit_trail(queries, cli, project):
    cli("taxonomy", "load", "p", "alignbench")
    assert show(cli, "approve", "--as", "cora")["approved"]
    project.audit_events.all().delete()
    assert show(cli)["approved"]
    cli("taxonomy", "rename", "p", "数学计算", "--to", "Maths")
    cli("taxonomy", "rename", "p", "Maths", "--to", "数学计算")
    project.audit_events.all().delete()
    assert not show(cli)["approved"]


def test_nobody_approves_what_they_have_not_seen(queries, cora):
    path = f"sets/{cora.get('projects/p/sets/')['results'][0]['id']}/"
    seen = cora.get(path)["content_hash"]
    cora.call("delete", f"{path}items/{queries[0].pk}/", 204)
    cora.post(f"{path}approve/", 409, content_hash=seen)
    assert cora.post(f"{path}approve/")["approved"]
    assert cora.post("projects/p/releases/", 201, version="1", set="s")["items"] == 2
    cora.call("delete", path, 409)


def test_the_checklist_and_its_waivers(verified, cli, cora, ann, file):
    one, two, *_rest = verified(item(2), item(2, id="copy"), item(3, reference=r"$\frac{1$"))
    cli("dedup", "p", "--fast")
    cli("set", "create", "p", "s")
    cli("taxonomy", "load", "p", file('{"categories": [{"name": "Art"}]}', "t.json"))
    cli("query", "edit", "p", one.pk, "--reference", "Ask nina@mail.org.")
    found = {entry["name"]: len(entry["found"]) for entry in show(cli)["checklist"][:5]}
    assert found == dict.fromkeys(
        ["unverified", "checks", "duplicates", "personal-data", "empty-categories"], 1
    )

    def blocking():
        return cli("set", "approve", "p", "s", "--as", "cora", "--json", status=1).json["blocking"]

    assert blocking() == ["unverified", "personal-data"]
    assert (
        "needs a reason"
        in cli(
            "set", "waive", "p", "s", "unverified", "--reason", " ", "--as", "cora", status=1
        ).err
    )
    for entry in ("unverified", "personal-data"):
        show(cli, "waive", entry, "--reason", f"We accept {entry}.", "--as", "cora")
    cli("query", "edit", "p", two.pk, "--reference", "Four")
    cli("publishing", "p", "--required", "unverified,duplicates")
    assert blocking() == ["unverified", "duplicates"]
    cli("query", "drop", "p", two.pk)
    assert "dropped" in cli("set", "approve", "p", "s", "--as", "cora", status=1).err
    show(cli, "remove", two.pk)
    release(cli)
    card = cora.get("projects/p/releases/1.0/card/")["markdown"]
    assert "| unverified | 1 | We accept unverified. |" in card
    assert "| empty-categories | 1 | Not waived |" in card


def test_an_emptied_set_is_refused_and_can_be_deleted(queries, cli):
    show(cli, "remove", *(query.pk for query in queries))
    assert "empty" in cli("release", "p", "1.0", "--set", "s", status=1).err
    show(cli, "delete")
    assert cli("set", "list", "p", "--json").json == {"sets": []}
