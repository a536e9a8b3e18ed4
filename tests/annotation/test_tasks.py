import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.utils import timezone

from annotation.models import Task
from tests.support import Person, item

EVIDENCES = [{"url": "https://example.org/sky", "quote": "Short waves scatter most."}]


@pytest.fixture
def query(load, cli):
    (query,) = load("Why is the sky blue?")
    cli("route", "p")
    return query


def stage(query):
    query.refresh_from_db()
    return query.dropped or query.stage


def test_route_sends_a_files_reference_to_verify_and_the_rest_to_write(load, cli):
    load(item(2), "Why?", "How?")
    assert [cli("route", "p", "--limit", 2, "--json").json["routed"] for _ in range(3)] == [2, 1, 0]
    assert [row["stage"] for row in cli("queries", "p").rows] == ["verify", "write", "write"]


def test_one_writes_and_another_verifies_blind(query, ann, ben):
    task = ann.next()
    assert (task["kind"], task["question"]) == ("write", "Why is the sky blue?")
    assert ann.next()["id"] == task["id"]
    assert ben.next() is None
    ann.submit(task, reference="  Scattering.\n", evidences=EVIDENCES)
    assert ann.next() is None
    assert "because you worked on the text" in ann.page("/p/p/verify/")
    task = ben.next()
    assert (task["reference"], task["evidences"]) == ("  Scattering.\n", EVIDENCES)
    assert not re.search(r"\bann\b", str(task) + ben.page(f"/p/p/verify/{task['id']}/"))
    ann.submit(task, 409, verdict="accept")
    ben.submit(task, verdict="accept")
    assert stage(query) == "verified"


def test_a_reference_goes_back_to_its_author_and_the_third_round_to_a_curator(
    query, ann, ben, cora
):
    for round in (1, 2, 3):
        assert round == 1 or cora.next() is None
        task = ann.next()
        assert task["comment"] == (None if round == 1 else "More.")
        ann.submit(task, reference=f"Try {round}.")
        ben.submit(ben.next(), verdict="revise", comment="More.")
    assert ben.next() is None
    cora.submit(cora.next(), verdict="accept")
    assert stage(query) == "verified"
    assert [revision.reference for revision in query.revisions.all()] == [
        "",
        "Try 1.",
        "Try 2.",
        "Try 3.",
    ]


def test_a_rejection_that_a_curator_upholds_is_a_drop_with_an_undo(query, ann, ben, cora):
    ann.submit(ann.next(), reference="Magic.")
    ben.submit(ben.next(), verdict="reject", comment="No.")
    cora.submit(cora.next(), verdict="reject", comment="Unanswerable.")
    assert (stage(query), cora.next()) == ("manual", None)
    cora.post(f"queries/{query.pk}/restore/")
    assert cora.next()["kind"] == "adjudicate"


def test_a_repeat_is_harmless_and_a_second_thought_is_refused(query, ann):
    task = ann.next()
    assert ann.submit(task, reference="A.") == ann.submit(task, reference="A.")
    ann.submit(task, 409, reference="B.")
    assert (query.revisions.count(), query.tasks.count()) == (2, 2)


@pytest.mark.parametrize(
    "body",
    [
        {"reference": " "},
        {"verdict": "accept"},
        {"reference": "a\0"},
        {"reference": "A.", "evidence": EVIDENCES},
        {"reference": "A.", "evidences": [{"link": "https://example.org/"}]},
        {"reference": "A.", "\ud800": 1},
        {"reference": "A.", "evidences": [{"url": "javascript:alert(1)", "quote": "q"}]},
        {"reference": "A.", "evidences": [{"url": "https://example.org/"}]},
        {"reference": "A.", "evidences": "none"},
    ],
)
def test_a_bad_submission_leaves_the_task_open(query, ann, body):
    task = ann.next()
    ann.submit(task, 400, **body)
    assert ann.next()["id"] == task["id"]


def test_sending_back_needs_a_comment(load, cli, ben):
    load(item(2))
    cli("route", "p")
    assert "comment" in ben.submit(ben.next(), 400, verdict="revise")["detail"]


def test_a_stale_task_is_refused_and_the_page_keeps_the_text(query, ann, cora):
    task = ann.next()
    cora.patch(f"queries/{query.pk}/", revision=1, question="Why is the sea blue?")
    cora.patch(f"queries/{query.pk}/", 409, revision=1, question="Why?")
    ann.submit(task, 409, reference="Scattering.")
    page = ann.page(
        f"/p/p/write/{task['id']}/", {"reference": "My long answer", "url": "", "quote": "My quote"}
    )
    assert all(text in page for text in ("was changed", "My long answer", "My quote"))
    assert ann.next()["question"] == "Why is the sea blue?"


def test_an_idle_lease_passes_on_and_the_page_keeps_the_text(query, ann, ben):
    task = ann.next()
    Task.objects.update(lease_ends_at=timezone.now())
    assert ben.next()["id"] == task["id"]
    assert "My long answer" in ann.page(
        f"/p/p/write/{task['id']}/", {"reference": "My long answer"}
    )
    assert query.revisions.count() == 1


def test_a_skipped_task_goes_to_others_but_is_not_stranded(query, ann, ben):
    for person in (ann, ben):
        person.post(f"tasks/{person.next()['id']}/skip/", 204)
        assert person.next() is None
    assert "Why is the sky blue?" in ann.page("/p/p/write/", {})


def test_an_edit_voids_the_verification_and_its_editor_cannot_verify(verified, cora, ann):
    (query,) = verified(item(2))
    form = {**item(2), "revision": 1}
    cora.page(f"/p/p/queries/{query.pk}/edit/", form)
    assert stage(query) == "verified"
    cora.page(f"/p/p/queries/{query.pk}/edit/", {**form, "reference": "Four"})
    assert (stage(query), cora.next()) == ("verify", None)
    assert ann.next()["reference"] == "Four"


def test_racing_annotators_never_get_the_same_task(load, cli, project):
    load(*(f"Question {number}" for number in range(40)))
    cli("route", "p")

    def work(person):
        done = []
        while task := person.next(kind="write"):
            done.append(person.submit(task, reference="A.")["id"])
        connection.close()
        return done

    with ThreadPoolExecutor(6) as pool:
        shares = pool.map(work, [Person(f"a{number}", project) for number in range(6)])
        done = [task for share in shares for task in share]
    assert len(done) == len(set(done)) == 40


def test_a_curators_corrections_strand_no_task(query, ann, ben, cora):
    cora.patch(f"queries/{query.pk}/", revision=1, category="Physics")
    ann.submit(ann.next(), reference="Scattering.")
    cora.submit(cora.next(), verdict="reject", comment="A typo in the question.")
    cora.patch(f"queries/{query.pk}/", revision=3, question="Why is the daytime sky blue?")
    assert ben.next()["kind"] == "verify"


def test_someone_who_has_left_holds_nothing(query, ann, ben, cora):
    task = ann.next()
    cora.call("delete", "projects/p/members/ann/", 204)
    assert ben.next()["id"] == task["id"]


def test_an_author_can_read_what_they_submitted(query, ann):
    ann.submit(ann.next(), reference="Rayleigh scattering.")
    assert "Rayleigh scattering." in ann.page("/p/p/write/")


def test_a_category_outside_the_taxonomy_is_refused(query, project, cli):
    project.categories.create(name="Mathematics")
    assert (
        "Mathematics"
        in cli("query", "edit", "p", query.pk, "--category", "Matematics", status=1).err
    )
