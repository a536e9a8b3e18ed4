import csv
import io

import numpy as np
import pytest

from evaluation.leaderboard import statistics
from tests.support import item

PUBLISHED = {
    "数学计算": 7.80,
    "逻辑推理": 7.66,
    "基本任务": 7.99,
    "中文理解": 7.33,
    "综合问答": 8.61,
    "文本写作": 8.67,
    "角色扮演": 8.47,
    "专业能力": 8.65,
}


def test_alignbenchs_published_scores(cli, adopt, record, board, file):
    cli("taxonomy", "load", "p", "alignbench")
    # Categories of unequal size, so that a mean of questions would differ.
    labels = [name for size, name in enumerate(PUBLISHED, 1) for _each in range(size)]
    adopt("1.0", *(item(n, category=name) for n, name in enumerate(labels, 2)))
    record("gpt-4", m=[PUBLISHED[name] for name in labels])
    (model,) = board()["models"]
    assert model["categories"] == PUBLISHED
    assert [round(score, 2) for score in model["groups"].values()] == [7.73, 8.29]
    assert round(model["overall"], 2) == 8.01


def test_groups_and_categories_are_named_in_the_pages_language(cli, adopt, record, board, cora):
    cli("taxonomy", "load", "p", "general")
    adopt("1.0", item(2, category="Mathematics"), item(3, category="Writing"))
    record("r", m=[10, 0])
    cora.page("/language/", {"language": "zh-hans", "next": "/p/p/"})
    page = cora.page("/p/p/leaderboard/1.0/")
    assert ">推理</th>" in page
    assert "<th>数学 " in page
    assert list(board()["groups"]) == ["reasoning", "language"]


def test_with_no_groups_it_is_the_mean_of_categories(adopt, record, board):
    adopt("1.0", item(2, category="a"), item(3, category="a"), item(4, category="b"))
    record("r", m=[10, 10, 0])
    assert board()["models"][0]["overall"] == 5


def test_ranks_show_ties(adopt, record, board):
    adopt("1.0", *map(item, range(2, 22)))
    record("r", a=[9, 7] * 10, b=[7, 8.8] * 10, c=[1, 2] * 10)
    found = board()
    assert [(m["rank"], m["tied"]) for m in found["models"]] == [(1, True), (1, True), (3, False)]
    assert found["separability"] == pytest.approx(2 / 3, abs=0.001)


@pytest.mark.parametrize("scored", [64, 16, 8])
def test_an_interval_holds_the_truth_about_95_times_in_100(scored):
    labels = [str(n % 8) for n in range(64)]
    scores = np.random.default_rng(1).integers(1, 11, size=(1000, 64)).astype(float)
    scores[:, scored:] = np.nan
    found = statistics.intervals(scores, statistics.Layout.of(labels, {}))
    assert 0.89 < np.mean([low <= 5.5 <= high for low, high in found]) < 0.97


def test_an_interval_does_not_depend_on_the_other_models():
    layout = statistics.Layout.of([str(n // 10) for n in range(40)], {})
    scores = np.random.default_rng(2).uniform(1, 10, size=(4, 40))
    scores[0, 1:10] = np.nan
    scores[1, 5:15] = np.nan
    scores[2, 3:12] = np.nan
    alone = [statistics.intervals(row[None], layout)[0] for row in scores]
    assert statistics.intervals(scores, layout) == alone
    assert statistics.intervals(scores[::-1], layout) == alone[::-1]


def test_one_model_with_constant_scores(squares, record, board, cora):
    record("r", m=[0, 0, 0, 0])
    found = board()
    assert (found["models"][0]["interval"], found["separability"]) == ([0, 0], None)
    assert board("--health")["all_fail"] == []
    assert "two different models" in cora.page("/p/p/leaderboard/1.0/compare/")
    assert "two models or more" in cora.page("/p/p/leaderboard/1.0/health/")


def test_a_missing_category_is_shown_and_not_ranked(squares, record, board):
    record("r", whole=[5, 5, 5, 5], part=[10, None, 10, None])
    found = board()
    assert [(m["model"], m["rank"]) for m in found["models"]] == [("whole", 1), ("part", None)]
    assert found["models"][1]["categories"] == {"even": 10, "odd": None}
    assert "Not ranked" in found["warnings"][0]


def test_two_models_are_compared_on_shared_questions(squares, record, board, cora):
    record("r", a=[9, 5, 1, None], b=[1, 5, 2, 7], c=[None, None, None, 3])
    found = board("--compare", "a", "b")
    assert [found[key] for key in ("shared", "wins", "ties", "losses")] == [3, 1, 1, 1]
    assert found["questions"][0]["question_id"] == "q2"
    assert board("--compare", "a", "c")["difference"] is None
    assert "No question has" in cora.page("/p/p/leaderboard/1.0/compare/?one=a&other=c")


def test_health_and_one_click_to_an_erratum(adopt, record, board, cora):
    adopt("1.0", *map(item, range(2, 7)))
    record("r", strong=[9, 1, 1, 9, 9], weak=[9, 1, 9, 1, 1])
    found = cora.get("projects/p/releases/1.0/leaderboard/health/")
    named = [
        [each["question_id"] for each in found[s]] for s in ("all_pass", "all_fail", "inverted")
    ]
    assert named == [["q2"], ["q3"], ["q4"]]
    assert "Open an erratum" in cora.page("/p/p/leaderboard/1.0/health/")
    cora.page("/p/p/errata/", {"version": "1.0", "question_id": "q4", "text": "Check."})
    assert "Open an erratum" not in cora.page("/p/p/leaderboard/1.0/health/")


def test_downloads_keep_names_as_text(squares, record, cli, ann):
    record("r", **{"=1+1|x": [1, 2, 3, 4]})
    sent = ann.client.get("/api/v1/projects/p/releases/1.0/leaderboard/download/")
    (row,) = csv.DictReader(io.StringIO(sent.content.decode("utf-8-sig")))
    assert (row["model"], row["overall"], row["category:odd"]) == ("'=1+1|x", "2.5", "3.0")
    assert "\\|x | 2.50 |" in cli("leaderboard", "p", "1.0", "--format", "markdown").out


def test_the_way_down_to_a_critique_is_for_curators(squares, models, cli, cora, ann, board):
    cli("evaluate", "p", "1.0", "--models", "good,bad", "--judge", "judge")
    assert "The reference says 9." in cora.page("/p/p/leaderboard/1.0/answers/?category=odd")
    assert "The reference says" in board("--answers", "bad")["answers"][0]["reasons"]
    assert board()["models"][0]["dimensions"] == {"correctness": 8}
    assert "/answers/" not in ann.page("/p/p/leaderboard/")


def test_with_nothing_scored_it_says_what_to_do(squares, cli, cora):
    assert "evaluate it" in cli("leaderboard", "p", "1.0", status=1).err
    assert "evaluate it" in cora.page("/p/p/leaderboard/")
