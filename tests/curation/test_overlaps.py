import pytest

from curation.dedup import overlaps
from curation.models import Overlap
from tests.support import chat, finish_jobs

OWN = [
    "Why is the sky blue?",
    "How do I learn Python quickly?",
    "Who wrote the play Hamlet?",
    "What is 2+2?",
]
OUTSIDE = [
    "What is 2+3?",
    {"question": "WHY is the sky blue", "id": "b7"},
    "How can I quickly learn Python?",
    "Who is the author of the play Hamlet?",
]


@pytest.mark.parametrize("rows_at_once", [100, 1])
def test_overlaps_are_flagged_with_their_match(load, cli, file, project, monkeypatch, rows_at_once):
    monkeypatch.setattr(overlaps, "_ROWS_AT_ONCE", rows_at_once)
    sky, python, hamlet, _sum = load(*OWN)
    result = cli("dedup", "p", "--against", file(OUTSIDE, "other.jsonl"), "--json").json
    assert {m["query"]: (m["line"], m["closeness"]) for m in result["matches"]} == {
        sky.pk: (2, "copy"),
        python.pk: (3, "paraphrase"),
        hamlet.pk: (4, "similar"),
    }
    assert (result["overlaps"], result["merged"], result["matches"][0]["source_id"]) == (3, 0, "b7")
    assert [row["flags"] for row in cli("queries", "p").rows] == [["overlap"]] * 3 + [[]]
    assert project.queries.kept().count() == project.queries.count() == 4
    assert not project.vectors.exists()


def test_every_turn_of_a_conversation_is_compared(load, cli, file):
    _sky, _python, hamlet, _sum = load(*OWN)
    texts = ["Name a Danish castle.", "Kronborg.", OWN[2], "Shakespeare."]
    train = file([{"messages": chat(*texts)}], "train.jsonl")
    (match,) = cli("dedup", "p", "--against", train, "--json").json["matches"]
    assert (match["query"], match["closeness"]) == (hamlet.pk, "copy")


def test_a_rerun_replaces_the_flags_and_keeps_dismissals(load, cli, file, cora):
    sky, *_rest = load(*OWN)
    other = file(OUTSIDE, "other.jsonl")
    assert "WHY is the" in cli("dedup", "p", "--against", other).out
    cli("query", "dismiss", "p", sky.pk)
    with other.open("rb") as opened:
        cora.call("post", "projects/p/dedup/", 202, {"against": opened})
    assert finish_jobs().result["overlaps"] == 2
    assert len(cora.get("projects/p/overlaps/")["results"]) == 2
    assert cora.get("projects/p/queries/?state=overlap")["count"] == 2
    assert "Hamlet" not in cora.page("/p/p/privacy/")


def test_the_match_is_redacted_and_goes_with_an_erasure(load, cli, file, cora):
    (query,) = load("Write to ann@example.org about the party")
    with file(["Write to bob@example.org about the party"], "other.jsonl").open("rb") as other:
        cora.page("/p/p/dedup/overlaps/", {"uploads": other})
    finish_jobs()
    shown = cora.page("/p/p/dedup/overlaps/")
    assert "other.jsonl:1" in shown
    assert "bob@" not in shown
    cora.post(f"queries/{query.pk}/erase/")
    assert not Overlap.objects.exists()


def test_a_bad_file_is_refused_before_anything_is_merged(load, cli, file, project):
    load(OWN[0], OWN[0])
    bad = file("a,b\n1,2\n", "other.csv")
    assert "--column" in cli("dedup", "p", "--against", bad, status=1).err
    assert "Cannot read" in cli("dedup", "p", "--against", "missing.csv", status=1).err
    cli("dedup", "p", "--column", "a", status=2)
    assert project.queries.kept().count() == 2


def test_rows_that_cannot_be_read_are_counted(load, cli, file):
    load(*OWN)
    other = file('{"question": "Who wrote the play Hamlet?"}\n{broken\n', "other.jsonl")
    result = cli("dedup", "p", "--against", other, "--json").json
    assert result["overlaps"] == 1
    assert "could not be checked: 1 (line 2" in result["warnings"][0]


def test_erased_words_are_not_kept_as_another_querys_match(load, cli, file, cora):
    erased, _similar = load("Who wrote the play Hamlet?", "Who is the author of the play Hamlet?")
    other = file(["WHO wrote the play Hamlet"], "other.jsonl")
    assert cli("dedup", "p", "--against", other, "--json").json["overlaps"] == 2
    cora.post(f"queries/{erased.pk}/erase/")
    assert not Overlap.objects.exists()
    cli("dedup", "p", "--against", file(["Who wrote the play Hamlet?"], "other.jsonl"))
    assert not Overlap.objects.exists()
