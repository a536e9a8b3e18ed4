import re

import pytest
from django.utils import timezone

from annotation.models import Task
from tests.annotation.conftest import EVIDENCES, stage
from tests.model_server import says
from tests.support import item, on_disk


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
        {"reference": "A.", "started_from": "draft"},
        {"reference": "A.", "question": " "},
        {"reference": "A.", "dismiss": {"no-such-check": "Why not."}},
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


def test_a_skip_keeps_its_reason_for_the_curator(query, ann, cora):
    task = ann.next()
    ann.post(f"tasks/{task['id']}/skip/", 204, reason="Not my field.")
    (listed,) = cora.get("projects/p/tasks/?only=skipped")["results"]
    assert listed["skips"] == [{"user": "ann", "reason": "Not my field."}]
    assert "Not my field." in cora.page("/p/p/tasks/")
    assert ann.get("projects/p/tasks/queue/")["skipped"] == 1


def test_an_unanswerable_question_goes_to_a_curator_who_cannot_accept_nothing(query, ann, cora):
    task = ann.next()
    ann.post(f"tasks/{task['id']}/report/", 400, reason=" ")
    for _repeat in range(2):
        ann.post(f"tasks/{task['id']}/report/", reason="Which sky?")
    task = cora.next()
    assert (task["kind"], task["comment"]) == ("adjudicate", "Which sky?")
    cora.submit(task, 400, verdict="accept")
    cora.submit(task, verdict="revise", comment="The Earth's.")
    assert ann.next()["comment"] == "The Earth's."


def test_a_writer_corrects_the_question_and_its_category(query, project, ann, ben):
    project.categories.create(name="Physics")
    task, fields = ann.next(), {"reference": "Scattering.", "question": "为什么天空是蓝色的？"}
    ann.submit(task, 400, **fields, category="Fysics")
    ann.submit(task, **fields, category="Physics")
    query.refresh_from_db()
    assert (query.language, query.compared, query.current.category_origin) == (
        "zh",
        False,
        "person",
    )
    assert (ben.next()["question"], ben.next()["category"]) == (fields["question"], "Physics")


@pytest.mark.parametrize(
    ("given", "start", "flags"),
    [
        ({"reference": "Dust, said the draft."}, "draft", ["unchanged-draft"]),
        ({"reference": "Air, not dust.", "started_from": "draft"}, "draft", []),
        ({"reference": "Oceans.", "started_from": "model:m"}, "model:m", ["unchanged-draft"]),
        ({"reference": "Oceans."}, "", []),
    ],
)
def test_a_revision_records_the_models_text_that_it_started_from(
    load, cli, file, server, ann, given, start, flags
):
    (query,) = load({"id": "1", "question": "Why is the sky blue?"})
    server.add(cli, "d")
    server.script = lambda call: says("Dust, said the draft.")
    cli("draft", "p", "--model", "d")
    cli("record", "p", file([{"question_id": "1", "model_id": "m", "answer": "Oceans."}]))
    cli("route", "p")
    task = ann.next()
    assert [each["name"] for each in ann.get(f"tasks/{task['id']}/")["starts"]] == [
        "draft",
        "model:m",
    ]
    assert ann.submit(task, **given)["flags"] == flags
    assert query.revisions.last().started_from == start
    cli("audit", "p")
    assert cli("queries", "p").rows[0]["flags"] == flags


def test_history_shows_chinese_by_character_and_restores(load, cli, cora):
    (query,) = load({"question": "首都是哪里？", "reference": "首都是南京市。"})
    cli("query", "edit", "p", query.pk, "--reference", "首都是北京市。")
    assert "首都是<del>南</del><ins>北</ins>京市。" in cora.page(f"/p/p/queries/{query.pk}/")
    assert "[-南-]{+北+}" in cli("query", "history", "p", query.pk).out
    cora.post(f"queries/{query.pk}/revert/", 409, revision=1, number=1)
    cora.page(f"/p/p/queries/{query.pk}/revert/", {"revision": 2, "number": 1})
    newest = cora.get(f"queries/{query.pk}/")["revisions"][-1]
    assert [newest[key] for key in ("number", "reference", "started_from")] == [
        3,
        "首都是南京市。",
        "revision:1",
    ]
    cli("query", "revert", "p", query.pk, 1, status=1)


def test_the_whole_round_works_from_the_command_line(query, cli, ann, ben, cora):
    def work(name, verb, *arguments):
        return cli("work", verb, "p", *arguments, "--as", name, "--json").json

    task = work("ann", "next")
    evidence = ("--evidence", "a book", "Short waves scatter most.")
    assert (
        "url-invalid"
        in work("ann", "write", task["id"], "--reference", "Scattering.", *evidence)["flags"]
    )
    assert work("ann", "next")["queue"]["own_work"] == 1
    assert "Evidence: Short waves" in cli("work", "next", "p", "--as", "ben").out
    work("ben", "verdict", work("ben", "next")["id"], "reject", "--comment", "No.")
    work(
        "cora", "verdict", work("cora", "next")["id"], "accept", "--dismiss", "url-invalid", "Fine."
    )
    assert stage(query) == "verified"
    assert "url-invalid" not in cli("queries", "p").rows[0]["flags"]


def test_erasure_takes_all_that_people_typed(query, cli, ann, ben, cora):
    cli("policy", "p", "--answer-first")
    task = cora.next()
    cora.put(f"tasks/{task['id']}/draft/", content={"reference": "zebra"}, version=0)
    cora.post(f"tasks/{task['id']}/comments/", 204, text="zebra")
    cora.post(f"tasks/{task['id']}/skip/", 204, reason="zebra")
    ann.submit(ann.next(), reference="zebra and,", dismiss={"reference-cut-off": "zebra"})
    task = ben.next()
    ben.post(f"tasks/{task['id']}/answer/", answer="zebra")
    ben.submit(task, verdict="revise", comment="zebra")
    query.snapshots.create(url="https://example.org/", text="zebra")
    assert on_disk("zebra")
    cli("erase", "p", query.pk)
    assert not on_disk("zebra")
