import pytest
from django.core.files.storage import default_storage

from tests.support import item, on_disk

PHONE = "13900001234"
ROW = {
    "id": "1",
    "question": f"Who rang from {PHONE} about zebras?",
    "reference": "Zoltan did.",
    "mail": "me@example.org",
}


def test_redacted_text_is_all_that_goes_on(load, cli, ann, file, project):
    load(ROW)
    cli("record", "p", file([{"question_id": "1", "model_id": "a", "answer": f"Ring {PHONE}."}]))
    cli("route", "p")
    (row,) = cli("queries", "p").rows
    assert row["question"] == ann.next()["question"] == "Who rang from [PHONE] about zebras?"
    assert (row["metadata"], row["redacted"]) == ({"mail": "[EMAIL]"}, ["EMAIL", "PHONE"])
    assert project.answers.get().text == "Ring [PHONE]."
    assert default_storage.listdir(f"uploads/{project.pk}") == ([], [])


def test_only_a_curator_sees_an_original_and_each_look_is_recorded(load, cora, ann, cli):
    (query,) = load(ROW)
    assert PHONE not in cora.page(f"/p/p/queries/{query.pk}/") + str(
        cora.get(f"queries/{query.pk}/")
    )
    ann.get(f"queries/{query.pk}/original/", 403)
    assert cora.get(f"queries/{query.pk}/original/")["question"] == ROW["question"]
    assert PHONE in cora.page(f"/p/p/queries/{query.pk}/original/", {})
    assert PHONE in cli("query", "original", "p", query.pk).out
    looks = cora.get("projects/p/audit-trail/?action=query.view_original")["results"]
    assert [look["door"] for look in looks] == ["command", "page", "api"]


def test_a_purge_leaves_no_original_on_disk(load, cli, cora, file):
    row = {"question": "Is 13955550199 taken?"}
    (query,) = load(row)
    with file([row]).open("rb") as log:
        cora.page("/p/p/ingest/", {"uploads": log})
    assert on_disk("13955550199")
    assert cli("purge", "p", "--json").json["originals"] == 1
    assert not on_disk("13955550199")
    cora.get(f"queries/{query.pk}/original/", 404)
    assert len(load(row)) == 1


def test_erasure_reaches_everywhere_and_blocks_the_import(
    load, cli, ann, ben, cora, file, project, tmp_path
):
    secret = {"id": "1", "question": "Does quokka 13955550177 owe me?", "note": "quokka"}
    query, _other, copy, _broken = (
        *load(secret, item(2), {**secret, "id": "3"}),
        load({**secret, "id": [4]}, item(2)),
    )
    cli("dedup", "p")
    cli("topic", "find", "p")
    cli("record", "p", file([{"question_id": "1", "model_id": "a", "answer": "The quokka does."}]))
    cli("route", "p")
    ann.submit(ann.next(kind="write"), reference="No quokka does.", evidences=[{"quote": "quokka"}])
    while task := ben.next():
        ben.submit(
            task, verdict="accept", comment="Fine quokka." if task["query"] == query.pk else ""
        )
    cli("set", "create", "p", "s")
    cli("set", "approve", "p", "s", "--as", "cora")
    sha256 = cli("release", "p", "1", "--set", "s", "--json").json["sha256"]
    assert on_disk("quokka")

    erased = cli("erase", "p", query.pk, "--json").json
    assert (erased["queries"], erased["withdrawn"]) == ([query.pk, copy.pk], ["1"])
    assert not on_disk("quokka")
    assert not on_disk("13955550177")
    assert project.vectors.count() == 1
    assert cora.get("projects/p/releases/1/")["sha256"] == sha256
    assert "withdrawn" in cli("export", "p", "1", "--out", tmp_path / "out", status=1).err
    assert "Erased" in cora.page(f"/p/p/queries/{query.pk}/")
    cli("query", "restore", "p", query.pk, status=1)

    again = cli("ingest", "p", file([secret["question"].upper(), "New?"]), "--json")
    assert (again.json["added"], again.json["rejected"]) == (1, 1)
    assert not on_disk("QUOKKA")
    status = cli("status", "p", "--json").json
    assert status["added"] == status["kept"] + status["dropped"] == 4
    cli("set", "approve", "p", "s", "--as", "cora")
    assert cli("release", "p", "2", "--set", "s", "--json").json["items"] == 1


def test_erasure_waits_for_a_running_job(load, cora):
    (query,) = load(ROW)
    cora.post("projects/p/dedup/", 202)
    assert "wait for it" in cora.post(f"queries/{query.pk}/erase/", 409)["detail"]


def test_a_flag_is_replaced_or_dismissed(load, cli, cora):
    load("My name is Dana Whitfield. Write my CV.", "Who is Mr. Darcy?")
    assert [row["flags"] for row in cli("queries", "p").rows] == [["personal-name"]] * 2
    private, famous = cora.get("projects/p/findings/")["results"]
    cora.page(f"/p/p/findings/{private['id']}/replace/", {})
    cora.post(f"findings/{famous['id']}/dismiss/", 204)
    rows = [(row["question"], row["flags"]) for row in cli("queries", "p").rows]
    assert rows == [("My name is [NAME]. Write my CV.", []), ("Who is Mr. Darcy?", [])]


def test_replacing_a_name_does_not_bring_its_copies_back(load, cli, cora, project):
    load(*["My name is Dana Whitfield. Write my CV."] * 2)
    cli("dedup", "p")
    cora.post(f"findings/{project.findings.first().pk}/replace/")
    assert project.queries.kept().get().current.question == "My name is [NAME]. Write my CV."


def test_rules_by_command_page_and_api(load, cli, cora):
    cli("rules", "p", "--pattern", r"staff=EMP-\d+", "--allow", PHONE)
    assert load(f"Is EMP-7 on {PHONE}?")[0].current.question == f"Is [STAFF] on {PHONE}?"
    assert cora.patch("projects/p/rules/", min_length=3)["allowed"] == [PHONE]
    cora.page("/p/p/ingest/rules/", {"languages": ["en"]})
    assert load("Mail me@example.org?")[-1].current.question == "Mail me@example.org?"
    assert "Redaction is off" in cora.page("/p/p/privacy/")


@pytest.mark.parametrize(
    "option",
    [
        ("--pattern", "AB=("),
        ("--pattern", "AB=x*"),
        ("--pattern", "a b=x"),
        ("--pattern", "x"),
        ("--languages", "cn"),
    ],
)
def test_bad_rules_are_refused(cli, project, option):
    cli("rules", "p", *option, status=1)
    assert cli("rules", "p", "--json").json["patterns"] == {}


def test_a_runaway_pattern_rejects_the_row_and_keeps_none_of_it(load, cli, project, monkeypatch):
    monkeypatch.setattr("curation.privacy.redaction.PATTERN_SECONDS", 0.05)
    cli("rules", "p", "--pattern", "SLOW=(a|aa)+$")
    assert len(load("Why?", "a" * 60 + "!")) == 1
    assert project.sources.get().rejections.get().excerpt == ""


@pytest.fixture
def chain(load, cli):
    """A question, a paraphrase that a person merged into it, and a copy of that paraphrase."""
    queries = load({"question": "Who wrote the play Hamlet?", "reference": "Shakespeare."})
    for source_id in "bc":
        queries = load({"id": source_id, "question": "Who is the author of the play Hamlet?"})
    cli("dedup", "p")
    cli("pair", "same", "p", queries[0].pk, queries[1].pk)
    return queries


def test_erasing_a_copy_spares_the_paraphrase_that_it_was_merged_into(chain, cli, project):
    assert cli("erase", "p", chain[2].pk, "--json").json["queries"] == [chain[1].pk, chain[2].pk]
    assert project.queries.kept().get() == chain[0]


def test_editing_a_merged_query_into_another_question_brings_it_back(chain, cli, project):
    cli("query", "edit", "p", chain[2].pk, "--question", "Why is the sky blue?")
    assert list(project.queries.kept()) == [chain[0], chain[2]]
