import json

import pytest

from benchwright.models import Project

LABELLED = [
    {"question": question, "category": category}
    for category, questions in {
        "Cooking": ["How long do I boil an egg?", "Give me a recipe for tomato soup."],
        "Code": ["How do I sort a list in Python?", "Why does my Java loop never end?"],
    }.items()
    for question in questions
]


def categories(cli):
    return [row["category"] for row in cli("queries", "p").rows]


def test_it_learns_from_the_logs_labels_and_leaves_them_alone(load, cli):
    load(*LABELLED, "How do I bake bread?", "Fix this JavaScript function.")
    assert cli("classify", "p", "--json").json["classified"] == 2
    assert categories(cli) == ["Cooking", "Cooking", "Code", "Code", "Cooking", "Code"]
    assert cli("classify", "p", "--json").json["classified"] == 0


def test_a_rerun_keeps_a_persons_label(load, cli):
    query = load(*LABELLED, "How do I bake bread?")[-1]
    cli("classify", "p")
    cli("query", "edit", "p", query.pk, "--category", "Code")
    cli("classify", "p")
    assert categories(cli)[-1] == "Code"


def test_a_taxonomy_is_enough_to_learn_from(cli, file):
    assert cli("init", "p", "--taxonomy", "alignbench", "--json").json["categories"] == 8
    cli(
        "ingest", "p", file(["解方程 3x + 5 = 20，求 x 的值。", "请你扮演一位海盗船长，和我对话。"])
    )
    cli("classify", "p")
    assert categories(cli) == ["数学计算", "角色扮演"]
    assert all(row["subcategory"] for row in cli("queries", "p").rows)


def test_with_nothing_to_learn_from_the_pipeline_goes_on(load, cli):
    load("Why?")
    assert cli("classify", "p", "--json").json["uncategorised"] == 1


def test_a_taxonomy_from_the_api_can_start_another_project(cli, root, file):
    root.post("projects/", 201, slug="a", taxonomy="alignbench")
    taxonomy = root.get("projects/a/taxonomy/")
    cli("init", "b", "--taxonomy", file(json.dumps(taxonomy)))
    assert root.get("projects/b/taxonomy/") == taxonomy


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "not a JSON taxonomy"),
        ('{"categories": [{"name": "a"}, {}]}', "categories.1.name"),
        ('{"categories": [{"name": "a"}, {"name": "a"}]}', "twice"),
        ("null", "not a JSON taxonomy"),
    ],
)
def test_a_bad_taxonomy_makes_no_project(cli, file, content, cause):
    assert cause in cli("init", "p", "--taxonomy", file(content), status=1).err
    assert not Project.objects.exists()
