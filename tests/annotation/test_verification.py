import re

import pytest

from tests.annotation.conftest import EVIDENCES, stage
from tests.support import Person


@pytest.fixture
def cat(project):
    return Person("cat", project)


@pytest.fixture
def written(query, ann):
    task = ann.next()
    ann.post(f"tasks/{task['id']}/comments/", 204, text="See the second page.")
    ann.submit(task, reference="Rayleigh's law.", evidences=EVIDENCES)
    return query


def seen_by(person, task):
    detail, page = person.get(f"tasks/{task['id']}/"), person.page(f"/p/p/verify/{task['id']}/")
    return f"{task} {detail} {page}"


@pytest.mark.parametrize(
    ("first", "second", "outcome"),
    [
        ("accept", "accept", "verified"),
        ("revise", "revise", "write"),
        ("revise", "accept", "adjudicate"),
        ("accept", "reject", "adjudicate"),
    ],
)
def test_two_verifiers_are_blind_to_each_other(written, cli, ann, ben, cat, first, second, outcome):
    cli("policy", "p", "--verifiers", 2)
    task = ben.next()
    ben.post(f"tasks/{task['id']}/comments/", 204, text="A doubt of mine.")
    ben.submit(task, verdict=first, comment="First remark.")
    assert (stage(written), ben.next(), ann.next()) == ("verify", None, None)
    assert "after your verdict" in ben.page("/p/p/verify/")
    task = cat.next()
    seen = seen_by(cat, task)
    assert "See the second page." in seen
    assert not re.search(r"\b(ann|ben)\b|First remark|A doubt", seen)
    cat.submit(task, verdict=second, comment="Second remark.")
    assert stage(written) == outcome
    if outcome == "write":
        assert ann.next()["comment"] == "First remark.\n\nSecond remark."


def test_wanting_fewer_verifiers_settles_what_has_enough(written, cli, ben):
    cli("policy", "p", "--verifiers", 3)
    ben.submit(ben.next(), verdict="accept")
    cli("policy", "p", "--verifiers", 2)
    assert stage(written) == "verify"
    cli("policy", "p", "--verifiers", 1)
    assert stage(written) == "verified"


def test_an_edit_voids_the_verdicts_so_far(written, cli, ben, cat):
    cli("policy", "p", "--verifiers", 2)
    ben.submit(ben.next(), verdict="accept")
    cli("query", "edit", "p", written.pk, "--reference", "Mie's law.")
    cat.submit(cat.next(), verdict="accept")
    assert ben.next()["reference"] == "Mie's law."


def test_a_curator_who_verifies_is_blind_too(written, cora):
    def story():
        return str(cora.get(f"queries/{written.pk}/")) + cora.page(f"/p/p/queries/{written.pk}/")

    task = cora.next()
    assert not re.search(r"\bann\b", story())
    cora.submit(task, verdict="accept")
    assert re.search(r"\bann\b", story())


def test_the_reference_waits_for_the_verifiers_own_answer(written, cli, ben, cat, cora):
    cli("policy", "p", "--answer-first")
    secrets = "Rayleigh|Short waves|second page"
    task = ben.next()
    assert (task["answer_first"], task["reference"]) == (True, None)
    assert not re.search(secrets, seen_by(ben, task))
    assert not re.search(secrets, ben.page(f"/p/p/verify/{task['id']}/", {"verdict": "accept"}))
    ben.submit(task, 409, verdict="accept")
    assert ben.post(f"tasks/{task['id']}/answer/", answer="Dust.")["reference"] == "Rayleigh's law."
    ben.post(f"tasks/{task['id']}/answer/", 409, answer="Rayleigh's law.")
    ben.post(f"tasks/{task['id']}/skip/", 204)
    task = cat.next()
    assert task["reference"] is None
    assert "Rayleigh" in cat.page(f"/p/p/verify/{task['id']}/", {"answer": "The sea."})
    cat.submit(task, verdict="reject", comment="It is the sea.")
    assert "The sea." in cora.page(f"/p/p/adjudicate/{cora.next()['id']}/")


def test_an_adjudicator_can_accept_an_earlier_version(written, ann, ben, cora):
    ben.submit(ben.next(), verdict="revise", comment="Longer.")
    ann.submit(ann.next(), reference="Something worse.")
    task = ben.next()
    ben.submit(task, 400, verdict="accept", version=2)
    ben.submit(task, verdict="reject", comment="Worse.")
    task = cora.next()
    versions = cora.get(f"tasks/{task['id']}/")["versions"]
    assert [(v["number"], v["reviews"][0]["comment"]) for v in versions] == [
        (2, "Longer."),
        (3, "Worse."),
    ]
    cora.submit(task, 400, verdict="accept", version=1)
    for _repeat in range(2):
        cora.submit(task, verdict="accept", version=2)
    assert stage(written) == "verified"
    kept = written.current
    assert (kept.number, kept.reference, kept.evidences) == (4, "Rayleigh's law.", EVIDENCES)
    assert (kept.author, kept.reviews.get().reviewer) == (ann.user, cora.user)


def test_only_the_holder_sees_a_task(written, ann, ben):
    path = f"tasks/{ben.next()['id']}/"
    ann.get(path, 409)
    ann.post(f"{path}check/", 409, reference="A.")
    ann.post(f"{path}comments/", 409, text="Accept it!")
    ann.post(f"{path}report/", 409, reason="No.")
    assert "Rayleigh" not in ann.page(f"/p/p/verify/{path.split('/')[1]}/", {"verdict": "accept"})


def test_a_new_label_does_not_cancel_a_rejection(query, cli, ann, ben):
    cli("policy", "p", "--verifiers", 2)
    ann.submit(ann.next(), reference="Oceans.")
    ben.submit(ben.next(), verdict="reject", comment="No.")
    cli("query", "edit", "p", query.pk, "--category", "Optics")
    assert stage(query) == "adjudicate"


def test_a_new_question_needs_a_new_own_answer(query, cli, ann, ben):
    cli("policy", "p", "--answer-first")
    ann.submit(ann.next(), reference="Scattering.")
    ben.post(f"tasks/{ben.next()['id']}/answer/", answer="Dust.")
    cli("query", "edit", "p", query.pk, "--question", "Why is snow white?")
    assert ben.next()["reference"] is None


def test_what_one_verifier_says_aside_is_hidden_from_the_next(query, cli, ann, ben, cora):
    cli("policy", "p", "--verifiers", 2)
    ann.submit(ann.next(), reference=r"$\frac{1$")
    task = cora.next()
    assert cora.get("projects/p/tasks/?state=done")["results"] == []
    cora.post(f"queries/{query.pk}/comments/", 204, text="Numbat: fine.")
    cora.submit(task, verdict="accept", dismiss={"broken-tex": "Numbat: fine."})
    assert "Numbat" not in str(ben.get(f"tasks/{ben.next()['id']}/"))


def test_restored_text_goes_back_to_its_writer_who_keeps_the_evidence(query, cli, ann, ben, cora):
    ann.submit(ann.next(), reference="Scattering.", evidences=EVIDENCES)
    cli("query", "edit", "p", query.pk, "--reference", "Dust.", "--as", "cora")
    cli("query", "revert", "p", query.pk, 2, "--as", "cora")
    ben.submit(ben.next(), verdict="revise", comment="Whose?")
    ann.submit(ann.next(), reference="Rayleigh scattering.")
    assert ben.next()["evidences"] == EVIDENCES
