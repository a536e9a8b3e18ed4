from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.utils import timezone

from annotation.models import JoinLink, Task
from annotation.team.agreement import agreement_in
from benchwright.models import Role
from tests.support import Person, item

PASSWORD = {"new_password1": "plum-orchard-91", "new_password2": "plum-orchard-91"}


@pytest.fixture
def routed(load, cli):
    load(
        {"question": "What is a tort?", "category": "Expert", "subcategory": "Law"},
        {"question": "什么是侵权行为？", "category": "Expert", "subcategory": "Law"},
        {"question": "What is a prime number?", "category": "Maths"},
        {"question": "Why is the sky blue?"},
    )
    cli("route", "p")
    return {task.query.current.question[-6:]: task.pk for task in Task.objects.all()}


def offered(person):
    endings = set()
    while task := person.next():
        endings.add(task["question"][-6:])
        person.post(f"tasks/{task['id']}/skip/", 204)
    return endings


@pytest.mark.parametrize(
    ("settings", "endings"),
    [
        ({}, {" tort?", "是侵权行为？", "umber?", " blue?"}),
        ({"areas": ["Maths"]}, {"umber?", " blue?"}),
        ({"areas": ["Law"], "languages": ["zh"]}, {"是侵权行为？"}),
    ],
)
def test_tasks_go_by_areas_and_languages(routed, ann, cora, settings, endings):
    cora.put("projects/p/members/ann/", **settings)
    assert offered(ann) == endings


def test_an_empty_queue_says_why_and_the_curator_sees_what_is_stranded(routed, cli, ann):
    assert "Maths" in cli("member", "set", "p", "ann", "--areas", "Mathz", status=1).err
    cli("member", "set", "p", "ann", "--areas", "Maths", "--languages", "zh")
    assert ann.next() is None
    assert "Outside your areas and languages (Maths, Chinese)" in ann.page("/p/p/write/")
    assert ann.get("projects/p/tasks/queue/")["other_areas"] == 4
    assert cli("progress", "p", "--json").json["stranded"] == 4
    cli("task", "assign", "p", routed[" tort?"], "--to", "ann")
    assert cli("task", "list", "p", "--only", "stranded", "--json").json["count"] == 3
    assert ann.next()["id"] == routed[" tort?"]


def test_areas_follow_a_renamed_category(routed, project, cli, ann):
    project.categories.create(name="Maths")
    cli("member", "set", "p", "ann", "--areas", "Maths")
    cli("policy", "p", "--needs-evidence", "Maths")
    cli("taxonomy", "rename", "p", "Maths", "--to", "Sums")
    assert "umber?" in offered(ann)
    assert cli("policy", "p", "--json").json["needs_evidence"] == ["Sums"]


def test_a_curator_reorders_and_reassigns(routed, ann, ben, cora):
    cora.page("/p/p/tasks/", {"id": [routed["umber?"]], "first": ""})
    task = ann.next()
    assert task["id"] == routed["umber?"]
    cora.post("projects/p/tasks/assign/", ids=[task["id"]], to="ben")
    ann.submit(task, 409, reference="Mine.")
    ben.submit(ben.next(), reference="One with two divisors.")
    verifying = [Task.objects.get(kind="verify").pk]
    cora.post("projects/p/tasks/assign/", 409, ids=verifying, to="ben")
    cora.post("projects/p/tasks/assign/", ids=verifying, to="cora")
    assert ann.next(kind="verify") is None
    cora.post("projects/p/tasks/assign/", ids=verifying, to=None)
    assert ann.next(kind="verify")["id"] == verifying[0]
    assert cora.get("projects/p/tasks/?q=divisors&holder=ann")["count"] == 1


def test_a_link_lets_one_newcomer_in_with_their_areas(routed, project, cora, client):
    link = cora.post("projects/p/invitations/", 201, areas=["Maths"], note="Nina")
    path = urlsplit(link["url"]).path
    assert "already an account" in client.post(path, {"name": "CORA", **PASSWORD}).text
    assert client.post(path, {"name": "nina", **PASSWORD}).url == "/p/p/"
    member = project.memberships.get(user__username="nina")
    assert (member.role, member.areas, member.user.is_superuser) == ("annotator", ["Maths"], False)
    assert client.get("/p/p/").status_code == 200
    assert client.get(path).status_code == 404


def test_a_link_serves_someone_with_an_account_and_is_not_wasted_on_a_member(cli, ann, outsider):
    link = cli("member", "invite", "p", "--role", "curator", "--json").json
    path = urlsplit(link["url"]).path
    assert "a member already" in ann.page(path, {})
    outsider.page(path, {})
    assert [row["role"] for row in outsider.get("projects/p/members/")["results"]] == [
        "annotator",
        "curator",
    ]


@pytest.mark.parametrize("end", ["revoked", "expired", "maker left"])
def test_a_link_ends(project, cli, cora, client, end):
    link = cora.post("projects/p/invitations/", 201, role=Role.CURATOR)
    if end == "revoked":
        cora.page(f"/p/p/invitations/{link['id']}/revoke/", {})
    elif end == "expired":
        JoinLink.objects.update(expires_at=timezone.now())
    else:
        cli("member", "remove", "p", "cora")
    assert client.post(urlsplit(link["url"]).path, {"name": "nina", **PASSWORD}).status_code == 404


def test_progress_counts_work_acceptance_and_time_left(load, cli, project, ann, ben, cora):
    load(*(f"What is {n} cubed?" for n in range(5)))
    cli("route", "p")
    cli("policy", "p", "--verifiers", 2)
    for verdict in ("accept", "reject"):
        ann.submit(ann.next(kind="write"), reference="A number.")
        ben.submit(ben.next(kind="verify"), verdict="accept")
        cora.submit(cora.next(kind="verify"), verdict=verdict, comment="Hm.")
    Task.objects.filter(state="done").update(finished_at=timezone.now() - timedelta(days=2))
    found = cora.get("projects/p/progress/")
    assert found["backlog"] == {"write": 3, "verify": 0, "adjudicate": 1}
    assert (found["tasks_left"], found["tasks_a_day"]) == (10, pytest.approx(3, rel=0.01))
    assert found["seconds_left"] == pytest.approx(10 / 3 * 86400, rel=0.01)
    people = [(p["written"], p["acceptance"], p["verified"], p["accepts"]) for p in found["people"]]
    assert people == [(2, 0.5, 0, None), (0, None, 2, 1), (0, None, 2, 0.5)]
    assert found["agreement"]["pairs"] == [
        {"one": "ben", "other": "cora", "references": 2, "same": 0.5}
    ]
    assert "50%" in cli("progress", "p").out
    assert "3 days" in cora.page("/p/p/progress/")


def test_alpha_matches_a_case_worked_by_hand():
    # 7 verdicts, 4 a and 3 b. Only the unit of three disagrees: 2 pairs, twice, over 3 - 1.
    ballots = [
        {"x": "a", "y": "a"},
        {"x": "b", "y": "b"},
        {"x": "a", "y": "a", "z": "b"},
        {"x": "b"},
    ]
    found = agreement_in(ballots)
    assert found.alpha == pytest.approx(1 - (2 / 7) / (2 * 4 * 3 / (7 * 6)))
    assert (found.references, found.same) == (3, 3 / 5)
    assert agreement_in(ballots[:1]).alpha is None


def test_a_members_question_is_redacted_and_counted_apart(load, cli, ann):
    load(item(2))
    body = {"question": "Is nina@mail.org a valid address?", "reference": "Yes."}
    first, again = (ann.post("projects/p/questions/", 201, **body) for _repeat in range(2))
    assert first == again
    assert first["question"] == "Is [EMAIL] a valid address?"
    ann.post("projects/p/questions/", 400, question="hello")
    assert "Added as" in ann.page("/p/p/questions/", {"question": "Why is the sea salty?"})
    status = cli("status", "p", "--json").json
    assert [status[key] for key in ("read", "added", "kept", "written")] == [3, 3, 3, 2]
    assert [row["written"] for row in cli("queries", "p").rows] == [False, True, True]
    assert ann.get("projects/p/questions/")["count"] == 2


def test_a_members_copy_gives_way_to_the_real_query_and_she_cannot_verify_it(
    load, cli, project, ann, ben
):
    cli(
        "query",
        "add",
        "p",
        "--question",
        "why is the sky blue",
        "--reference",
        "Air.",
        "--as",
        "ann",
    )
    written, real = load("Why is the sky blue?")
    cli("dedup", "p", "--fast")
    assert [row["duplicate_of"] for row in cli("queries", "p").rows] == [real.pk, None]
    cli("route", "p")
    assert ann.next() is None
    ben.submit(ben.next(), verdict="revise", comment="More.")
    assert Person("cat", project).next() is None
    assert (written.written, ann.next()["reference"]) == (True, "Air.")


def test_adding_a_member_again_changes_no_role(project, cora, root):
    page = root.page("/p/p/members/", {"name": "CORA", "role": "annotator"})
    assert "cora is a member already (Curator)" in page
    assert project.memberships.get().role == "curator"


def test_someone_who_has_left_is_not_listed_as_a_holder(query, cli, cora, ann):
    ann.next()
    pages = ["/p/p/tasks/", f"/p/p/queries/{query.pk}/"]
    assert ">ann</td>" in cora.page(pages[0])
    assert "<dd>ann</dd>" in cora.page(pages[1])
    cli("member", "remove", "p", "ann")
    assert ">ann</td>" not in cora.page(pages[0])
    assert "<dd>ann</dd>" not in cora.page(pages[1])
    assert cora.get("projects/p/tasks/")["results"][0]["holder"] is None
    for narrowed in ("only=held", "holder=ann"):
        assert cora.get(f"projects/p/tasks/?{narrowed}")["count"] == 0
