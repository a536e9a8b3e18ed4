"""Control tasks, the signs of care that they give, and verifying again."""

import random
import re
from datetime import timedelta

import pytest
from django.db.models import F

from annotation.controls.flaws import with_flaw
from annotation.controls.scores import Rate
from annotation.models import Review, Task
from benchwright.items.content import ItemContent
from benchwright.models import Role
from exports.releases.card import card_of
from tests.support import Person, item, on_disk


@pytest.fixture
def team(verified, load, cli, project):
    """Some verified items, of which controls are in use, and others that wait for a verifier."""

    def prepare(controls, waiting, *policy):
        random.seed(0)
        verified(*map(item, range(10, 10 + controls)))
        made = cli("control", "propose", "p", "--count", controls, "--json").json["controls"]
        cli("control", "approve", "p", *(each["id"] for each in made))
        load(*map(item, range(100, 100 + waiting)))
        cli("route", "p")
        cli("policy", "p", *policy)

    return prepare


def is_right(task):
    return int(re.search(r"\d+", task["question"])[0]) ** 2 == int(task["reference"])


def verify(person, carefully):
    task = person.next(kind="verify")
    if carefully and not is_right(task):
        return person.submit(task, verdict="revise", comment="Not its square.")
    return person.submit(task, verdict="accept")


def people(cli):
    return {each["name"]: each for each in cli("progress", "p", "--json").json["people"]}


def test_someone_who_accepts_everything_is_singled_out(team, cli, project, ben, cora):
    team(20, 2, "--controls", 1)
    lazy = Person("lazy", project, Role.ANNOTATOR)
    before = cli("queries", "p").rows
    for _ in range(20):
        verify(lazy, carefully=False)
        verify(ben, carefully=True)
    found = people(cli)
    assert found["lazy"]["concerns"] == ["lazy caught only 0 of 10 flawed controls."]
    assert found["ben"]["concerns"] == []
    assert found["ben"]["controls"]["caught"] == vars(Rate(10, 10, 1, 0.722, 1))
    assert found["ben"]["controls"]["false_rejections"]["count"] == 0
    assert "lazy caught only" in cora.page("/p/p/progress/")
    assert cli("queries", "p").rows == before

    # With no control left for them, real work comes.
    assert verify(ben, carefully=True)["query"] == before[20]["id"]
    cli("set", "create", "p", "s")
    cli("set", "approve", "p", "s", "--as", "cora")
    cli("release", "p", "1.0", "--set", "s")
    release = project.releases.get()
    assert all(is_right(each.values()) for each in release.all_items())
    assert "1 were given flawed references as controls, and caught 10 of 10" in card_of(
        release.record
    )


def test_nothing_gives_a_control_away(team, cli, cora, ben):
    team(1, 4, "--controls", 1e-9)

    def seen(task):
        """All that they can see, but for numbers."""
        replies = [task, ben.get(f"tasks/{task['id']}/"), ben.get("projects/p/tasks/queue/")]
        ben.post(f"tasks/{task['id']}/comments/", 204, text="Hm.")
        ben.put(f"tasks/{task['id']}/draft/", content={"comment": "No."}, version=0)
        pages = [
            ben.page(f"/p/p/verify/{task['id']}/"),
            ben.page("/p/p/verify/").split("Done by")[0],
        ]
        assert ben.next(kind="verify")["id"] == task["id"]
        replies.append(ben.submit(task, verdict="revise", comment="No."))
        assert ben.submit(task, verdict="revise", comment="No.") == replies[-1]
        shown = re.sub(
            r'(?s)(value|data-token)="\w{64}"|<p class="muted">\s*</p>', "", f"{replies}{pages[0]}"
        )
        return re.sub(r"\d+", "0", shown), replies[2]

    ben.submit(ben.next(), verdict="revise", comment="So that the side bar has a task to write.")
    real, counts = seen(ben.next(kind="verify"))
    newest = Task.objects.last().pk
    cli("policy", "p", "--controls", 1)
    task = ben.next(kind="verify")
    assert not is_right(task)
    assert task["id"] <= newest
    control, later_counts = seen(task)
    assert control == real
    assert later_counts == counts
    assert "known to be right or flawed" in real
    assert ben.page("/p/p/verify/").count("To write") == 3
    assert (
        cli("task", "list", "p", "--state", "done", "--holder", "ben", "--json").json["count"] == 2
    )
    assert cora.get(f"queries/{task['query']}/")["comments"] == []


def test_no_alert_points_at_a_planted_flaw(verified, load, cli, ben):
    quoted = [{"quote": "The old tower of the town is 73 m high."}]
    verified(
        {"question": "How high is it?", "reference": "The tower is 73 m.", "evidences": quoted}
    )
    (control,) = cli("control", "propose", "p", "--count", 1, "--json").json["controls"]
    cli("control", "approve", "p", control["id"])
    query = load(item(2))[-1]
    cli("route", "p")
    cli("policy", "p", "--controls", 1, "--blocking", "evidence-conflict")
    cli("task", "assign", "p", query.tasks.get().pk, "--to", "ben")
    task = ben.next()
    assert task["reference"] == control["reference"] != control["original"]
    assert ben.get(f"tasks/{task['id']}/")["checks"] == []
    assert ben.submit(task, verdict="accept")["flags"] == []
    assert ben.next()["query"] == query.pk


def test_a_verifier_cannot_dismiss_the_need_for_a_second(load, cli, project, ann, ben, cora):
    quoted = [{"quote": "The old tower of the town is 73 m high."}]
    load({"question": "How high is it?", "reference": "The tower is 37 m.", "evidences": quoted})
    cli("audit", "p", "--fast")
    cli("route", "p")
    cli("policy", "p", "--second-verifier", 1)
    ann.submit(ann.next(), verdict="accept", dismiss={"evidence-conflict": "Fine by me."})
    task = ben.next()
    ben.post(f"tasks/{task['id']}/answer/", answer="73 m")
    assert "Fine by me" not in ben.page(f"/p/p/verify/{task['id']}/")
    ben.submit(task, verdict="reject", comment="It is 73.")
    cora.submit(cora.next(), verdict="accept")

    # Ann's acceptance alone settled nothing, so it is the adjudicator's word that it rests on.
    assert cli("member", "reverify", "p", "cora", "--json").json["reopened"] == 1
    cli("member", "reverify", "p", "ann")
    assert cli("queries", "p").rows[0]["flags"] == ["evidence-conflict"]
    cli("policy", "p", "--second-verifier", 0)
    dan = Person("dan", project, Role.ANNOTATOR)
    task = dan.next()
    if task["answer_first"]:
        dan.post(f"tasks/{task['id']}/answer/", answer="73 m")
    dan.submit(task, verdict="accept")
    assert cli("queries", "p").rows[0]["stage"] == "adjudicate"
    assert cora.next() is None


def test_a_newcomer_practises_until_they_pass(team, cli, project, ben):
    team(8, 2, "--entry-controls", 2)
    lessons = []
    while lesson := verify(ben, carefully=True)["lesson"]:
        lessons.append(lesson)
    assert len(lessons) >= 2
    assert any("It should have read" in lesson for lesson in lessons)
    assert people(cli)["ben"]["controls"]["caught"]["total"] == 0

    lazy = Person("lazy", project, Role.ANNOTATOR)
    assert all(verify(lazy, carefully=False)["lesson"] for _ in range(8))
    assert lazy.next() is None
    assert "none is left for you" in lazy.page("/p/p/verify/")


def test_a_marked_flaw_leaves_the_project_and_goes_with_an_erasure(verified, load, cli, cora, ben):
    wrong, right = verified(item(3, reference="Ten quokkas"), item(4))
    cora.post(f"queries/{wrong.pk}/control/", 400, flawed=True)
    cora.post(f"queries/{wrong.pk}/control/", 201, flawed=True, note="It is 9, not quokkas.")
    cora.page(f"/p/p/queries/{right.pk}/control/", {})
    assert [each["dropped"] for each in cli("queries", "p").rows] == ["manual", None]
    cora.patch(f"queries/{right.pk}/", revision=1, reference="Sixteen")
    assert [each["sound"] for each in cora.get("projects/p/controls/")["results"]] == [False, True]

    cli("policy", "p", "--controls", 1)
    task = ben.next()
    assert task["reference"] == "Ten quokkas"
    ben.post(f"tasks/{task['id']}/skip/", 204)
    assert ben.next()["reference"] == "Sixteen"
    cli("erase", "p", wrong.pk)
    assert not on_disk("quokkas")


@pytest.mark.parametrize("seed", range(10))
def test_a_planted_flaw_changes_a_checkable_number_everywhere(seed):
    reference = "1. In 1802 H2O was 4 cm deep.\n2. It was 4 cm, or 37 spans."
    quoted = [{"url": "", "quote": "In 1802 it stood at 4 cm."}]
    content = ItemContent(question="How deep in 1802?", reference=reference, evidences=quoted)
    flawed = with_flaw(content, random.Random(seed))
    depth = re.search(r"(\d) cm", flawed)[1]
    assert depth in "12678"
    assert flawed == reference.replace("4", depth)
    choice = ItemContent(kind="choice", reference="B", payload={"options": ["a", "b", "c"]})
    assert with_flaw(choice, random.Random(seed)) in ("A", "C")
    assert with_flaw(ItemContent(reference="Paris"), random.Random(seed)) == ""


def test_accepting_faster_than_one_can_read_is_warned_of(verified, cli):
    verified(*map(item, range(5)))
    assert "ann accepts too fast" in cli("progress", "p").err
    Task.objects.update(taken_at=F("taken_at") - timedelta(seconds=20))
    assert people(cli)["ann"]["concerns"] == []


def test_what_rests_on_one_person_is_reopened_for_others(verified, load, cli, ann, ben, cora):
    first, second = verified(item(1), item(2))
    cli("set", "create", "p", "s")
    cli("set", "approve", "p", "s", "--as", "cora")
    cli("release", "p", "1.0", "--set", "s")
    assert "too few verifiers: 2" in cli("policy", "p", "--verifiers", 2).err
    assert cli("policy", "p", "--reverify", "--json").json["reopened"] == 2
    ben.submit(ben.next(), verdict="accept")
    cli("policy", "p", "--verifiers", 1)

    # The first has Ben's word too.
    assert cora.get("projects/p/reverify/?member=ann")["queries"] == [second.pk]
    assert "rest on their word: 1" in cli("member", "remove", "p", "ann").err
    result = cli("member", "reverify", "p", "ann", "--json").json
    assert (result["reopened"], result["sets"], result["releases"]) == (1, {"s": 1}, {"1.0": 1})
    assert [each["stage"] for each in cli("queries", "p").rows] == ["verified", "verify"]
    assert cli("member", "reverify", "p", "ann", "--json").json["reopened"] == 0
    assert cli("release", "p", "1.1", "--set", "s", status=1).err

    cli("member", "set", "p", "ann")
    assert ann.next() is None
    ben.submit(ben.next(), verdict="revise", comment="Say more.")
    assert cli("queries", "p").rows[1]["stage"] == "write"
    assert Review.objects.filter(withdrawn=True, revision__query=first).count() == 1


def test_the_card_says_what_was_typed_or_pasted(load, cli, ann, ben, project):
    load("Why is the sky blue?", "Why is grass green?", "Why is snow white?")
    cli("route", "p")
    quoted = [{"quote": "It is all a matter of light."}]
    for given in ({"pasted": 0}, {"pasted": 15}, {}):
        ann.submit(
            ann.next(kind="write"), reference="It scatters light.", evidences=quoted, **given
        )
    ben.submit(ben.next(), verdict="accept")
    ben.submit(ben.next(), verdict="revise", comment="Which light?")
    ann.submit(ann.next(kind="write"), reference="It scatters green light.", pasted=0)
    while task := ben.next():
        ben.submit(task, verdict="accept")
    cli("set", "create", "p", "s")
    cli("user", "add", "cora", "--project", "p", "--role", "curator")
    cli("set", "approve", "p", "s", "--as", "cora")
    cli("release", "p", "1.0", "--set", "s")
    card = card_of(project.releases.get().record)
    for line in ("editor | 1", "not known | 1", "Not recorded | 1", "against their source | 3"):
        assert line in card
    assert "were not tested" in card
