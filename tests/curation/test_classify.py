import json
import re

import pytest

from benchwright.access import COMMAND_LINE
from benchwright.judging.rubric import parse_rubric
from benchwright.models import Job, Project
from curation.inference.prompts import RUBRIC, prompts_of, set_prompt
from tests.support import finish_jobs, item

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


def test_the_least_sure_query_is_asked_first_and_the_answer_is_kept(load, cli, cora):
    *_known, sure, unsure = load(*LABELLED, "How do I sort a list in Java?", "Is it far to Oslo?")
    cli("classify", "p")
    listed = cli("label", "next", "p", "--json").json["queries"]
    assert [row["id"] for row in listed] == [unsure.pk, sure.pk]
    assert "Oslo" in cora.page("/p/p/classify/teach/")
    cora.page(f"/p/p/queries/{unsure.pk}/label/", {"new": "Travel"})
    cora.post("projects/p/queries/label/", ids=[sure.pk], category="Code")
    assert cora.get("projects/p/queries/unsure/")["results"] == []
    load("Is it far to Bergen?")
    cli("classify", "p")
    assert categories(cli)[-3:] == ["Code", "Travel", "Travel"]


def test_ten_labels_start_a_run_that_shows_its_accuracy(load, cora):
    foods = ["rice", "pasta", "beans", "fish", "lentils"]
    tools = ["Python", "Java", "Rust", "Go"]
    ids = [
        query.pk
        for query in load(
            *(f"How long do I cook {food}?" for food in foods),
            *(f"Fix this {tool} function." for tool in tools),
            "Where is Oslo?",
        )
    ]
    cora.post("projects/p/queries/label/", ids=ids[:5], category="Cooking")
    cora.post("projects/p/queries/label/", ids=ids[5:9], category="Code")
    assert not Job.objects.active().exists()
    cora.post("projects/p/queries/label/", ids=ids[9:], category="Travel")
    result = finish_jobs().result
    # A category's only label cannot be guessed while it is held out.
    assert (result["accuracy"], result["categories"]["Travel"]) == (0.9, {"tested": 1, "right": 0})
    assert "<b>90%</b>" in cora.page("/p/p/classify/")


def test_copies_do_not_flatter_the_accuracy(load, cli):
    load(*LABELLED * 5)
    assert cli("classify", "p", "--json").json["accuracy"] is None


@pytest.mark.parametrize(
    ("label", "cause"),
    [
        (["数学"], "not one of"),
        (["数学计算", "--subcategory", "代数"], "初等数学"),
        ([" "], "Choose"),
    ],
)
def test_a_label_outside_the_taxonomy_is_refused(load, cli, label, cause):
    (query,) = load("Why?")
    cli("taxonomy", "load", "p", "alignbench")
    assert cause in cli("label", "set", "p", query.pk, "--category", *label, status=1).err


def test_the_taxonomy_is_edited_on_its_page(cora, project):
    cora.page(
        "/p/p/classify/taxonomy/add/", {"name": "Food", "examples": "Boil an egg\r\n\r\nBake"}
    )
    food = project.categories.get()
    cora.page(f"/p/p/classify/taxonomy/{food.pk}/add/", {"name": "Soup"})
    assert "already has" in cora.page("/p/p/classify/taxonomy/add/", {"name": "Food"})
    (dumped,) = json.loads(cora.page("/p/p/classify/taxonomy/download/"))["categories"]
    assert dumped["examples"] == ["Boil an egg", "Bake"]
    assert dumped["subcategories"][0]["name"] == "Soup"
    cora.page(f"/p/p/classify/taxonomy/{food.pk}/", {"delete": ""})
    assert not project.categories.exists()
    cora.page("/p/p/classify/taxonomy/", {"taxonomy": "alignbench"})
    assert project.categories.filter(parent=None).count() == 8


def test_a_bad_taxonomy_leaves_the_old_one(cli, cora, ann, project):
    cli("taxonomy", "load", "p", "alignbench")
    before = cli("taxonomy", "show", "p").json
    twice = {"categories": [{"name": "a"}, {"name": "a"}]}
    cora.call("put", "projects/p/taxonomy/", 400, twice, content_type="application/json")
    ann.call(
        "put", "projects/p/taxonomy/", 403, {"categories": []}, content_type="application/json"
    )
    assert cora.get("projects/p/taxonomy/") == before


def test_queries_follow_a_new_name_and_stay_verified(verified, cli, cora, project):
    cli("taxonomy", "load", "p", "alignbench")
    verified(item(1, category="专业能力", subcategory="音乐"))
    cli("taxonomy", "rename", "p", "专业能力", "音乐", "--to", "Music")
    cora.post("projects/p/taxonomy/rename/", category="专业能力", to="Knowledge")
    (row,) = cli("queries", "p").rows
    assert (row["category"], row["subcategory"], row["stage"]) == ("Knowledge", "Music", "verified")
    cora.post("projects/p/queries/label/", 409, ids=[row["id"]], category="数学计算")


def test_the_built_in_taxonomy_is_alignbenchs_and_is_learnt_well(cli, project, data):
    cli("taxonomy", "load", "p", "alignbench")
    cli("ingest", "p", data / "alignbench/v1.1.jsonl")
    entries = project.categories.exclude(parent=None).values_list("parent__name", "name")
    assert set(entries) == {
        (row["category"], row["subcategory"]) for row in cli("queries", "p").rows
    }
    assert cli("classify", "p", "--json").json["accuracy"] >= 0.76


def test_the_general_taxonomy_sorts_both_languages(cli, file):
    cli("init", "p", "--taxonomy", "general")
    questions = {
        "Write a Go function that reverses a linked list.": "Programming",
        "写一首关于秋天的诗。": "Writing",
        "把这句话翻译成法语：明天见。": "Text tasks",
        "Recommend a comedy to watch tonight.": "Leisure",
    }
    cli("ingest", "p", file(list(questions)))
    cli("classify", "p")
    assert categories(cli) == list(questions.values())


def test_the_general_taxonomy_brings_its_rubric_unless_that_was_edited(cli, project):
    def rubric():
        return prompts_of(project)[RUBRIC].text

    usual = rubric()
    cli("taxonomy", "load", "p", "general")
    general = parse_rubric(rubric())
    assert general.dimensions("Programming", "Debugging")[0].id == "working"
    assert set(general.by_label) <= set(project.categories.values_list("name", flat=True))
    assert "edited" not in cli("prompt", "list", "p").out
    cli("taxonomy", "load", "p", "alignbench")
    assert rubric() == usual
    set_prompt(COMMAND_LINE, project, RUBRIC, f"# Ours\n{usual}")
    cli("taxonomy", "load", "p", "general")
    assert rubric().startswith("# Ours")
    cli("prompt", "reset", "p", "rubric")
    assert parse_rubric(rubric()) == general


@pytest.mark.parametrize(
    ("taxonomy", "english", "chinese"),
    [("general", "Programming", "编程"), ("alignbench", "Logical reasoning", "逻辑推理")],
)
def test_names_are_in_the_pages_language(cli, cora, taxonomy, english, chinese):
    cli("taxonomy", "load", "p", taxonomy)
    assert f"<td>{english}</td>" in cora.page("/p/p/classify/")
    stored = cora.get("projects/p/taxonomy/")
    cora.page("/language/", {"language": "zh-hans", "next": "/p/p/"})
    assert f"<td>{chinese}</td>" in cora.page("/p/p/classify/")
    page = cora.page("/p/p/classify/taxonomy/")
    assert f">{chinese}</a>" in page
    assert '"badge">推理<' in page
    descriptions = re.findall(r'<p class="text muted">(.*?)</p>', page)
    assert descriptions
    assert not re.search("[a-z]{3}", "".join(descriptions))
    assert cora.get("projects/p/taxonomy/") == stored
