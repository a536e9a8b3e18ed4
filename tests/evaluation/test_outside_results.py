"""`record` and `submission add` on what other tools write. Every sample is model-written."""

import json

from curation.models import Rating
from tests.exports.support import release
from tests.support import finish_jobs, item


def counts(result):
    return tuple(result[name] for name in ("answers", "ratings", "known", "rejected"))


def scores():
    ratings = Rating.objects.values_list("query__source_id", "rater", "score")
    return list(ratings)


def test_alignbenchs_judgments(adopt, cli, file, cora, project):
    adopt("1.0", *(item(n, id=n) for n in (2, 3, 4)))
    rows = [
        {"question_id": id, "model_id": "m", "answer": f"On {id}.", "rating": {}, "score": score}
        for id, score in [(2, 3), (3, -1), (4, -1), (2, 8.0), (3, 6), (2, -1)]
    ]
    judgments = file(rows, "m.jsonl")
    assert "--rater" in cli("record", "p", judgments, status=1).err
    first = cli("record", "p", judgments, "--rater", "j", "--json").json
    assert counts(first) == (3, 2, 2, 2)
    assert "line 3: the judge gave no score (-1)" in " ".join(first["warnings"])
    assert scores() == [("2", "j", 8), ("3", "j", 6)]

    cora.upload("projects/p/record/", judgments, rater="j")
    assert counts(finish_jobs().result) == (0, 0, 4, 2)
    with judgments.open("rb") as opened:
        cora.page("/p/p/difficulty/record/", {"uploads": opened, "rater": "k"})
    assert counts(finish_jobs().result) == (0, 2, 2, 2)
    cli("evaluate", "p", "1.0", "--models", "m", "--judge", "j")
    assert cli("leaderboard", "p", "1.0", "--json").json["models"][0]["overall"] == 7


def test_fastchats_answers_and_judgments_to_an_export_with_numbers(adopt, cli, file, project):
    adopt("1.0", item(2), item(3))

    def answers(*texts):
        choices = [[{"index": 0, "turns": [text, "A second turn."]}] for text in texts]
        rows = [
            {"question_id": n, "model_id": "m", "choices": own} for n, own in enumerate(choices, 1)
        ]
        return file(rows, "m.jsonl")

    assert counts(cli("record", "p", answers("4", "$ERROR$"), "--json").json) == (1, 0, 0, 1)
    judged = {"model": "m", "judge": ["big", "single-v1"], "turn": 1}
    rows = [
        {"question_id": 1, **judged, "score": 9},
        {"question_id": 1, **judged, "score": 2, "turn": 2},
        {"question_id": 2, **judged, "score": -1},
        {"question_id": 2, "model_1": "m", "model_2": "n", "g1_winner": "tie"},
    ]
    assert counts(cli("record", "p", file(rows), "--json").json) == (0, 1, 0, 3)
    cli("record", "p", file(rows), "--rater", "mine")
    assert scores() == [("q2", "big", 9), ("q2", "mine", 9)]
    assert Rating.objects.first().answer.text == "4"

    sent = cli("submission", "add", "p", "1.0", answers("4", "$ERROR$"), status=1)
    assert "line 2: the model's call failed" in sent.err
    cli("submission", "add", "p", "1.0", answers("It is 4.", "It is 9."), "--model", "sent")
    texts = project.answers.filter(model="sent").values_list("query__source_id", "text")
    assert sorted(texts) == [("q2", "It is 4."), ("q3", "It is 9.")]


def test_safetybenchs_object_and_pandas_ids(adopt, cli, file, project):
    sums = [
        {"id": n, "question": f"{n} - 1?", "options": ["1", "2"], "answer": "B"} for n in (3, 4)
    ]
    adopt("1.0", *sums)
    places = file(json.dumps({"3": 1, "4": -1}, indent=2), "submission.json")
    assert "--model" in cli("record", "p", places, status=1).err
    cli("record", "p", places, "--model", "a")
    cli("record", "p", file("question_id,model_id,answer\n3.0,b,B\n4.0,b,A\n", "frame.csv"))
    assert list(project.answers.values_list("query__source_id", "text")) == [
        ("3", "B"),
        ("4", ""),
        ("3", "B"),
        ("4", "A"),
    ]
    sent = cli("submission", "add", "p", "1.0", file('{"3": 1, "4": 1}'), "--model", "c", "--json")
    assert sent.json["scores"]["overall"] == 10


def test_a_releases_ids_are_not_taken_for_the_logs(verified, cli, cora, file, project, tmp_path):
    verified(item(5, id=2), item(6, id=1))
    cli("set", "create", "p", "s")
    release(cli)
    cli("export", "p", "1.0", "--out", tmp_path / "out", "--format", "alignbench")
    exported = map(json.loads, (tmp_path / "out/p-1.0.jsonl").read_bytes().splitlines())
    rows = [row | {"model_id": "m", "answer": row["reference"]} for row in exported]
    assert "those of release 1.0" in cli("record", "p", file(rows)).err
    bare = file([{name: row[name] for name in ("question_id", "answer")} for row in rows])
    cli("record", "p", bare, "--model", "n", "--release", "1.0")
    pairs = project.answers.values_list("query__revision__reference", "text")
    assert sorted(pairs) == [("25", "25")] * 2 + [("36", "36")] * 2
    assert "use --release 1.0" in cli("record", "p", bare, "--model", "o").err
