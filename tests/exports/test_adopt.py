import json

import pytest

from tests.exports.support import AWKWARD, release
from tests.support import finish_jobs, item, on_disk


def rows_of(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_alignbenchs_two_versions(project, cli, data, export):
    for version in ("1.0", "1.1"):
        adopted = cli("adopt", "p", version, data / f"alignbench/v{version}.jsonl", "--json").json
        assert adopted["items"] == 683
    diff = cli("diff", "p", "1.0", "1.1", "--json").json
    assert {39, 48, 315, 336} <= set(diff["wording"])
    assert len(diff["wording"]) <= 7
    assert (len(diff["evidence"]), diff["added"], diff["removed"]) == (150, [], [])
    out, warnings = export("alignbench", version="1.1")
    assert rows_of(out / "p-1.1.jsonl") == rows_of(data / "alignbench/v1.1.jsonl")
    assert (warnings, cli("verify", out, "--json").json["content_checked"]) == ("", True)
    assert "| v1.1.jsonl | 683 |" in (out / "README.md").read_text("utf-8")
    cli("audit", "p")
    flags = {row["source_id"]: row["flags"] for row in cli("queries", "p").rows}
    assert (len(flags), "evidence-conflict" in flags["20"]) == (683, True)


def test_the_hash_depends_on_content_alone(adopt, cli, file, cora, export):
    sha256 = adopt("1.0", *AWKWARD).json["sha256"]
    cli("init", "other")
    assert cli("adopt", "other", "x", file(AWKWARD), "--json").json["sha256"] == sha256
    cli("set", "create", "p", "s", "--from-release")
    assert release(cli, "1.1")["sha256"] == sha256
    assert adopt("1.2", *AWKWARD[:-1]).json["sha256"] != sha256


@pytest.mark.parametrize(
    ("format", "name"),
    [
        ("opencompass", "p-1.0.json"),
        ("inspect", "test.jsonl"),
        ("huggingface", "data/test.parquet"),
        ("csv", "p-1.0.csv"),
        ("xlsx", "p-1.0.xlsx"),
    ],
)
def test_an_export_is_adopted_back_unchanged(adopt, cli, export, format, name):
    adopt("1.0", item(2, id=5, category="x", subcategory="y"), item(3, id=1))
    cli("adopt", "p", "2", export(format)[0] / name)
    assert "No item has changed" in cli("diff", "p", "1.0", "2", "--notes").out


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (item(2), "line 2: the id “q2” is also in items.jsonl, line 1"),
        ({"question": "Why?"}, "the id is missing"),
        (item(3, split="held-out"), "its split is not test, dev or private"),
        ({"id": 5, "question": " "}, "the question is empty"),
    ],
)
def test_one_bad_row_refuses_it_all(adopt, project, row, cause):
    assert cause in adopt("1.0", item(2), row, status=1).err
    assert (project.queries.count(), project.releases.count()) == (0, 0)


def test_personal_data_is_flagged_and_left(adopt, cli, export):
    assert adopt("1.0", {"id": 1, "question": "Is nina@mail.org valid?"}).json["flagged"] == 1
    assert cli("queries", "p").rows[0]["flags"] == ["personal-data"]
    assert "nina@mail.org" in rows_of(export("alignbench")[0] / "p-1.0.jsonl")[0]["question"]


def test_rows_with_no_id_are_followed_by_their_question(adopt, cli):
    adopt("1", "Why is it so?", "How come?")
    adopt("2", "New?", "How  come?")
    diff = cli("diff", "p", 1, 2, "--json").json
    assert (diff["removed"], diff["formatting"], diff["added"]) == ([1], [2], [3])
    assert cli("set", "create", "p", "s", "--json").json["items"] == 2


def test_another_benchmark_with_the_same_ids_is_refused(adopt):
    adopt("1", *(item(n) for n in range(12)))
    others = (item(n, question=f"第{n}个月有几天？") for n in range(12))
    assert "a project of its own" in adopt("2", *others, status=1).err


def test_an_id_that_the_project_gave_is_not_taken_over(adopt, verified, cli, cora):
    adopt("1", item(2, id=1))
    verified(item(3))
    cli("set", "create", "p", "s")
    release(cli, "2")
    assert "gave the id “2”" in adopt("3", {"id": 2, "question": "天为什么蓝？"}, status=1).err


def test_a_text_id_gives_way_to_an_integer_with_its_number(adopt, cli, cora, export):
    adopt("1", item(2), item(3))
    adopt("2", item(4, id=1), item(3))
    cli("set", "create", "p", "s", "--from-release", "1")
    release(cli)
    assert sorted(
        row["question_id"] for row in rows_of(export("alignbench")[0] / "p-1.0.jsonl")
    ) == [1, 2, 3]


def test_a_private_item_becomes_public_only_by_a_waiver(adopt, cli, cora, file):
    cli("adopt", "p", "1", file([item(2)], "test.jsonl"), file([item(3)], "private.jsonl"))
    adopt("2", item(2))
    made = cli("set", "create", "p", "s", "--from-release", "1", "--json").json
    assert made["balance"]["splits"]["private"] == 1
    cli("set", "split", "p", "s", "--private", 0)
    assert "made-public" in cli("set", "approve", "p", "s", "--as", "cora", status=1).err


def test_new_punctuation_mends_no_erratum(adopt, cli):
    adopt("1", {"id": 1, "question": "Why?"})
    cli("erratum", "add", "p", "1", 1, "Why what?")
    adopt("2", {"id": 1, "question": "Why？"})
    (erratum,) = cli("erratum", "list", "p", "--json").json["errata"]
    assert (erratum["mended_in"], erratum["stage"]) == (None, "write")


def test_an_erratums_fix_goes_into_the_next_version(adopt, cli, cora, ann, ben):
    rows = item(2), item(3, reference="6")
    adopt("1.0", *rows)
    assert "no item “q9”" in cli("erratum", "add", "p", "1.0", "q9", "Hm.", status=1).err
    cora.page("/p/p/errata/", {"version": "1.0", "question_id": "q3", "text": "That is 3 times 2."})
    cora.post("projects/p/errata/", 201, version="1.0", question_id="q3", text="That is 3 times 2.")
    cli("set", "create", "p", "s", "--from-release")
    assert "unverified" in cli("set", "approve", "p", "s", "--as", "cora", status=1).err
    task = ann.next()
    assert "That is 3 times 2." in ann.page(f"/p/p/write/{task['id']}/")
    ann.submit(task, reference="9")
    ben.submit(ben.next(), verdict="accept")
    release(cli, "1.1")
    assert cli("diff", "p", "1.0", "1.1", "--json").json["rescore"] == ["q3"]
    (erratum,) = cli("erratum", "list", "p", "--json").json["errata"]
    assert erratum["mended_in"] == "1.1"
    assert "| Errata mended | 1 | q3 |" in cora.get("projects/p/releases/1.1/card/")["markdown"]

    # The file has nothing new to say, so the fix stays the query's text.
    adopt("1.0.1", *rows)
    assert cli("queries", "p").rows[1]["reference"] == "9"
    assert "people had worked on" in adopt("2", item(2), item(3, reference="Nine")).err


def test_erasure_reaches_what_was_said_of_an_item(adopt, cli, cora, project):
    row = {"id": 1, "question": "Is the dunnart mine?", "reference": "A dunnart."}
    adopt("1.0", row, item(2))
    cli("erratum", "add", "p", "1.0", 1, "No dunnart.")
    cli("erratum", "add", "p", "1.0", "q2", f"As in: {row['question']}")
    cli("set", "create", "p", "s", "--from-release")
    cli(
        "set",
        "waive",
        "p",
        "s",
        "unverified",
        "--reason",
        f"Only “{row['question']}”",
        "--as",
        "cora",
    )
    release(cli, "1.1")
    assert cli("erase", "p", project.queries.first().pk, "--json").json["withdrawn"] == [
        "1.0",
        "1.1",
    ]
    assert not on_disk("dunnart")
    assert "was erased" in adopt("2", row, status=1).err


def test_by_page_and_api(cora, file):
    table = file("no,ask,answer\n1,Why?,So.\n", "items.csv")
    cora.upload("projects/p/adopt/", table, version="1", map=["id=no", "question=ask"])
    assert finish_jobs().result["items"] == 1
    with table.open("rb") as opened:
        cora.page("/p/p/adopt/", {"uploads": opened, "version": "2", "id": "no", "question": "ask"})
    assert finish_jobs().result["new"] == 0
    assert "So." in cora.page("/p/p/releases/2/items/?q=why")
    cora.upload("projects/p/adopt/", table, 409, version="2", column="ask")


@pytest.mark.parametrize(
    ("taxonomy", "is_old", "warns"),
    [("general", False, False), ("alignbench", False, True), ("general", True, True)],
)
def test_alignbenchs_warnings_need_its_taxonomy_or_an_old_project(
    adopt, cli, export, project, taxonomy, is_old, warns
):
    project.keeps_alignbench_settings = is_old
    project.save()
    cli("taxonomy", "load", "p", taxonomy)
    adopt("1.0", item(2, category="Facts"))
    _out, warnings = export("alignbench")
    assert ("AlignBench" in warnings) == warns
