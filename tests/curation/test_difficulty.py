import csv
import math
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curation.difficulty.selection import Scored, choose
from tests.support import finish_jobs, item


@pytest.fixture
def record(cli, file):
    def answers(**by_question):
        rows = [
            {"question_id": question, "model_id": model, "answer": answer}
            for question, given in by_question.items()
            for model, answer in zip("ab", given, strict=False)
        ]
        return cli("record", "p", file(rows, "answers.jsonl"), "--json").json

    return answers


@pytest.fixture
def four(load, record):
    """Two categories. Each one's harder question is easier than both of the other's, or harder."""
    queries = load(
        *(item(n, category="x") for n in (2, 3)), *(item(n, category="y") for n in (4, 5))
    )
    record(q2=["4", "4"], q3=["9", "no"], q4=["16", "no"], q5=["no", "no"])
    return queries


def run(cli, *options, status=0):
    result = cli("difficulty", "p", "--models", "a,b", "--json", *options, status=status).json
    return result["kept"], result["dropped"], result["unscored"]


def standing(cli):
    return [(row["difficulty"], row["dropped"]) for row in cli("queries", "p").rows]


def test_the_hardest_share_of_each_category_is_kept_however_often_it_runs(four, cli):
    for _ in range(2):
        assert run(cli) == (2, 2, 0)
        assert standing(cli) == [(0, "easy"), (0.5, None), (0.5, "surplus"), (1, None)]
    assert four[0].ratings.count() == 2


def test_a_larger_share_brings_queries_back(four, cli):
    run(cli)
    assert run(cli, "--keep", 1) == (4, 0, 0)


def test_a_restored_query_is_not_dropped_again(four, cli):
    run(cli)
    cli("query", "restore", "p", four[0].pk)
    assert run(cli) == (3, 1, 0)


def test_a_failure_is_a_status_and_is_not_routed(load, record, cli):
    load(item(2), item(3), item(4))
    record(q2=["no", "4"], q3=["", "9"], q4=["no"])
    assert run(cli) == (1, 0, 2)
    assert standing(cli) == [(0.5, None), (None, None), (None, None)]
    assert cli("route", "p", "--json").json["routed"] == 1


def test_nothing_scored_is_an_error(load, record, cli):
    load(item(2))
    record(q2=["", ""])
    assert run(cli, status=1) == (0, 0, 1)
    assert cli("route", "p", "--json").json["routed"] == 0


def test_the_pages_say_whether_the_reference_or_disagreement_was_used(load, record, cli, cora):
    with_reference, without = load(item(2), item(3, reference=""))
    record(q2=["4", "4"], q3=["nine", "six"])
    run(cli)
    assert standing(cli) == [(0, "easy"), (1, None)]
    for query, used, unused in [
        (with_reference, "Against the reference", "Panel disagreement"),
        (without, "Panel disagreement", "Against the reference"),
    ]:
        page = cora.page(f"/p/p/queries/{query.pk}/")
        assert used in page
        assert unused not in page
        assert used in cora.page("/p/p/difficulty/")


def test_recorded_ratings_judge_on_their_own_scales(load, cli, file):
    load(item(2), item(3))
    table = "question_id,model_id,rater,score,max_score\n"
    table += "q2,a,h,0,\nq2,b,h,1,5\nq3,a,h,5,5\nq3,b,h,8,\nq9,a,h,1,\nq2,a,h,11,\n"
    result = cli("record", "p", file(table), "--json").json
    assert (result["ratings"], result["rejected"]) == (4, 2)
    run(cli, "--judge", "h")
    assert standing(cli) == [(0.9, None), (0.1, "easy")]


def test_records_follow_merges_and_repeat_harmlessly(load, record, cli):
    load(item(2), item(2, id="copy", question="WHAT IS 2 SQUARED"))
    cli("dedup", "p")
    assert [record(copy=["4", "no"])["answers"] for _ in range(2)] == [2, 0]
    run(cli)
    assert standing(cli)[0] == (0.5, None)


def test_an_ambiguous_id_is_rejected_until_its_source_is_named(load, cli, file):
    load(item(2))
    cli("ingest", "p", file([item(3, id="q2")], "second.jsonl"))
    answers = file([{"question_id": "q2", "model_id": "a", "answer": "9"}])
    assert "--source" in cli("record", "p", answers, status=1).err
    assert cli("record", "p", answers, "--source", "second.jsonl", "--json").json["answers"] == 1


def test_an_unknown_model_or_judge_is_named(four, cli):
    assert "“c”" in cli("difficulty", "p", "--models", "a,c", status=1).err
    assert "“j”" in cli("difficulty", "p", "--models", "a", "--judge", "j", status=1).err
    cli("difficulty", "p", "--models", "a", "--keep", 0, status=2)


def test_a_local_model_is_asked_each_question_once(load, cli, project):
    load(*map(item, range(4)))
    cli("model", "add", "t5", "--local", "google/flan-t5-small", "--max-tokens", 8)
    call = ("difficulty", "p", "--models", "t5", "--json")
    cli(*call, "--sample", 3)
    assert cli(*call, "--dry-run").json["calls"] == {"t5": 1}
    cli(*call)
    assert project.answers.count() == 4


def test_by_page_and_api(four, cora):
    cora.page("/p/p/difficulty/", {"models": ["a", "b"], "judge": "builtin", "keep": "0.5"})
    assert finish_jobs().result["kept"] == 2
    cora.post("projects/p/difficulty/", 400, models=["a"], keep=2)
    cora.post("projects/p/difficulty/", 202, models=["a"], keep=1)
    assert finish_jobs().result["kept"] == 4


@given(st.lists(st.tuples(st.sampled_from("xy"), st.floats(0, 1))), st.integers(1, 100))
def test_no_dropped_question_is_harder_than_a_kept_one(rows, percent):
    questions = [Scored(number, *row, separation=0, tiebreak="") for number, row in enumerate(rows)]
    kept = choose(questions, percent / 100)
    for category in "xy":
        members = [question for question in questions if question.category == category]
        chosen = sorted((q.difficulty for q in members if q.id in kept), reverse=True)
        ranked = sorted((q.difficulty for q in members), reverse=True)
        assert chosen == ranked[: math.ceil(len(members) * percent / 100)]


def test_a_sample_touches_only_its_own_queries(four, cli):
    assert sum(run(cli, "--sample", 1)) == 1
    assert [difficulty for difficulty, _dropped in standing(cli)].count(None) == 3
    run(cli)
    before = standing(cli)
    run(cli, "--sample", 1)
    assert standing(cli) == before


def test_another_panels_score_does_not_stand_in(four, cli, file):
    run(cli)
    before = standing(cli)
    cli("record", "p", file([{"question_id": "q5", "model_id": "c", "answer": ""}]))
    cli("difficulty", "p", "--models", "c", status=1)
    assert standing(cli) == before
    cli("record", "p", file([{"question_id": "q5", "model_id": "c", "answer": "no"}]))
    assert cli("difficulty", "p", "--models", "c", "--json").json["unscored"] == 3
    assert standing(cli) == [(None, None)] * 3 + [(1, None)]
    run(cli)
    assert standing(cli) == before


def test_a_raters_zero_for_an_empty_reply_is_no_score(load, record, cli, file):
    load(item(2))
    record(q2=[""])
    cli("record", "p", file([{"question_id": "q2", "model_id": "a", "rater": "h", "score": 0}]))
    assert (
        "no usable answer" in cli("difficulty", "p", "--models", "a", "--judge", "h", status=1).err
    )


def test_an_empty_answer_beside_its_rating_is_no_score_until_it_is_retried(load, cli, file, server):
    load(item(2), item(3))
    rows = "question_id,model_id,answer,rater,score\nq2,a,4,j,9\nq3,a,,j,0\n"
    cli("record", "p", file(rows, "rated.csv"))
    server.add(cli, "a")
    run = ("difficulty", "p", "--models", "a", "--json")
    assert cli(*run, "--judge", "j").json["unscored"] == cli(*run).json["unscored"] == 1
    assert (cli(*run, "--retry").json["unscored"], len(server.calls)) == (0, 1)


def test_a_rating_does_not_pass_to_a_newer_answer(load, record, cli, file):
    load(item(2))
    rating = file(
        [{"question_id": "q2", "model_id": "a", "rater": "j", "score": 1}], "rating.jsonl"
    )
    run = ("difficulty", "p", "--models", "a", "--judge", "j")
    record(q2=["5"])
    cli("record", "p", rating)
    record(q2=["4"])
    assert "j has not rated a" in cli(*run, status=1).err
    cli("record", "p", rating)
    cli(*run)


def test_two_panels_scores_are_not_ranked_together(load, record, cli):
    load(*map(item, range(2, 10)))
    record(**{f"q{n}": ["no", str(n * n)] for n in range(2, 10)})
    cli("difficulty", "p", "--models", "a", "--keep", 1)
    sampled = cli("difficulty", "p", "--models", "b", "--sample", 4, "--json")
    assert (sampled.json["kept"], "ranked apart" in sampled.err) == (2, True)


def test_the_newest_record_counts(load, record, cli):
    load(item(2))
    for answer in ("4", "no", "4"):
        record(q2=[answer, "4"])
    run(cli)
    assert standing(cli) == [(0, None)]


def test_after_a_failed_run_nothing_is_routed_unless_a_person_asks(load, cli, tmp_path):
    load(item(2))
    cli("model", "add", "hollow", "--local", tmp_path)
    cli("difficulty", "p", "--models", "hollow", status=1)
    assert "no score were not routed: 1" in cli("route", "p").err
    assert cli("route", "p", "--unscored", "--json").json["routed"] == 1


def test_a_misspelt_key_runs_nothing(four, cora, project):
    assert "dry-run" in cora.post(
        "projects/p/difficulty/", 400, **{"models": ["a"], "dry-run": True}
    )
    assert not project.jobs.active().exists()


@pytest.fixture
def rated(load, cli, file):
    """Ratings by h of the models a, b and c, where None is a rating that is missing."""

    def rate(*questions):
        queries = load(*(item(number) for number in range(len(questions))))
        rows = [
            {"question_id": f"q{number}", "model_id": model, "rater": "h", "score": score}
            for number, scores in enumerate(questions)
            for model, score in zip("abc", scores, strict=True)
            if score is not None
        ]
        cli("record", "p", file(rows))
        return queries

    return rate


BY_H = ("difficulty", "p", "--models", "a,b,c", "--judge", "h", "--json")
# All fail; the strong pass; all pass; only the weakest passes; only the strongest does.
MIXED = [(0, 0, 0), (10, 10, 0), (10, 10, 10), (0, 0, 5), (10, 0, 0)]


def drops(cli):
    return [row["dropped"] for row in cli("queries", "p").rows]


def test_separating_keeps_what_stronger_members_win(rated, cli, cora):
    queries = rated(*MIXED)
    cli(*BY_H, "--keep", 0.4, "--by", "separating")
    assert drops(cli) == ["unseparating", None, "unseparating", "unseparating", None]
    assert [row["separation"] > 0 for row in cli("queries", "p").rows] == [0, 1, 0, 0, 1]
    assert "Does not tell models apart" in cora.page(f"/p/p/queries/{queries[0].pk}/")
    cli(*BY_H, "--keep", 0.4)
    assert drops(cli) == [None, "easy", "easy", None, "surplus"]
    alone = ("difficulty", "p", "--models", "a", "--judge", "h", "--by", "separating")
    assert "at least two" in cli(*alone, status=1).err


def test_a_sample_is_measured_by_the_strengths_of_a_larger_run(rated, cli):
    rated(*MIXED)
    cli(*BY_H, "--by", "separating")
    before = cli("queries", "p").rows
    cli(*BY_H, "--by", "separating", "--sample", 2)
    assert cli("queries", "p").rows == before


def test_a_lower_quorum_allows_for_who_is_missing(rated, cli):
    rated((10, 5, 0), (10, 5, 0), (None, 5, 0), (None, None, 0))
    assert cli(*BY_H, "--keep", 1).json["unscored"] == 2
    assert cli(*BY_H, "--keep", 1, "--quorum", 2).json["unscored"] == 1
    assert standing(cli) == [(0.5, None)] * 3 + [(None, None)]
    assert "larger than the panel" in cli(*BY_H, "--quorum", 4, status=1).err


def test_another_share_is_previewed_and_applied_at_each_door(rated, cli, cora):
    rated(*MIXED)
    assert "Nothing is scored" in cli("keep", "p", 0.2, status=1).err
    cli(*BY_H, "--keep", 1)
    preview = cli("keep", "p", 0.2, "--dry-run", "--json").json
    assert preview == cora.post("projects/p/difficulty/keep/", keep=0.2, dry_run=True)
    bins = preview["categories"][0]["bins"]
    assert (bins[-1]["kept"], sum(each["dropped"] for each in bins)) == (1, 4)
    assert "2 of 5 scored" in cora.page("/p/p/difficulty/share/?share-keep=0.4&share-by=hardest")
    assert drops(cli) == [None] * 5

    assert cli("keep", "p", 0.2, "--json").json["kept"] == 1
    cora.page("/p/p/difficulty/share/", {"share-keep": "0.4", "share-by": "separating"})
    finish_jobs()
    assert drops(cli) == ["unseparating", None, "unseparating", "unseparating", None]
    cora.post("projects/p/difficulty/keep/", 202, keep=0.6)
    assert finish_jobs().result["kept"] == 3
    status = cli("status", "p", "--json").json
    assert (status["kept"], status["dropped_by_reason"]["unseparating"]) == (3, 2)


def flags(cli):
    return [row["flags"] for row in cli("queries", "p").rows]


def test_a_reference_that_the_panel_agrees_against_is_suspect(load, record, cli, cora):
    wrong, *_others = load(item(2, reference="5"), item(3), item(4), item(5))
    record(q2=["4", "2 × 2 = 4."], q3=["9", "9"], q4=["15", "17"], q5=["Sorry, no idea."] * 2)
    for _ in range(2):
        run(cli, "--keep", 1)
        assert flags(cli) == [["suspect-reference"], [], [], []]
    (finding,) = cora.get("projects/p/findings/")["results"]
    assert finding["answer"] == "4"
    assert "not with the reference" in cora.page(f"/p/p/queries/{wrong.pk}/")

    cli("query", "edit", "p", wrong.pk, "--reference", "6")
    assert flags(cli)[0] == []
    run(cli, "--keep", 1)
    cora.post(f"findings/{cora.get('projects/p/findings/')['results'][0]['id']}/dismiss/", 204)
    run(cli, "--keep", 1)
    assert flags(cli)[0] == []


def test_llmeval2s_hardest_half_is_hard_for_the_other_models(data, cli, project):
    folder, panel = data / "llmeval2", ["GPT3.5", "chatglm", "xunfei"]
    cli("ingest", "p", folder / "questions.jsonl")
    cli("record", "p", folder / "ratings.csv")
    cli("difficulty", "p", "--models", ",".join(panel), "--judge", "gpt-4")
    kept = {row["source_id"] for row in cli("queries", "p").rows if not row["dropped"]}
    with (folder / "ratings.csv").open(encoding="utf-8", newline="") as file:
        scores = [
            float(row["score"]) / float(row["max_score"])
            for row in csv.DictReader(file)
            if row["rater"] == "human"
            and row["question_id"] in kept
            and row["model_id"] not in panel
        ]
    assert 0.549 <= fmean(scores) <= 0.560
