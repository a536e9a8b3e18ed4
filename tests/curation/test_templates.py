"""Logs in which a service has pasted each user's words into one long prompt."""

import json

from curation.log_templates.finding import Templates
from curation.models import TemplatePart, Vector
from tests.support import on_disk

RULES = " ".join(
    f"Rule {n}: answer plainly, and never promise item {n} for free." for n in range(45)
)
OPENING = f"{RULES[:2488]}\n\nQuestion: "
ENDING = "\n\n" + "Reply in the language of the question, and keep it short and kind. " * 9


def test_shared_openings_and_endings_are_found_and_the_users_words_kept():
    other = "你是青禾书店的客服，请只回答和图书有关的问题。" * 9 + "\n"
    asked = [f"How do I {verb} it?" for verb in ("wash", "dry", "iron")]
    texts = [*(OPENING + each + ENDING for each in asked), *(other + each for each in "甲乙丙丁")]
    templates = Templates.found_in([*texts, "Why?"])
    assert [templates.user_words(text)[:13] for text in texts[:3]] == [each[:13] for each in asked]
    assert list(map(templates.user_words, texts[3:])) == list("甲乙丙丁")
    assert "Reply" not in templates.user_words(texts[0])
    assert templates.user_words(OPENING) == OPENING


def test_copies_and_common_phrases_are_no_template(data):
    assert not Templates.found_in([RULES] * 50)
    lines = (data / "queries/arena-hard.jsonl").read_text("utf-8").split("\n")[:-1]
    rows = [json.loads(line) for line in lines]
    assert not Templates.found_in([row.get("prompt") or row["turns"][0]["content"] for row in rows])


def test_pages_and_stages_read_past_it_and_models_get_it(load, cli, cora, project, server, file):
    asked = ["怎么给铜壶除垢？", "Why do cats purr?", "Where do wombats live?", "hi"]
    result = cli("ingest", "p", file([OPENING + each + ENDING for each in asked]), "--json").json
    assert "past this template" in result["warnings"][0]
    assert result["screened"] == 1
    rows = cli("queries", "p").rows
    assert [(row["language"], row["dropped"]) for row in rows[::3]] == [
        ("zh", None),
        ("en", "greeting"),
    ]

    (source,) = cora.get("projects/p/sources/")["results"]
    assert [(part["side"], part["rows"]) for part in source["templates"]] == [
        ("opening", 4),
        ("ending", 4),
    ]
    assert "Rule 7" in cora.page(f"/p/p/ingest/{source['id']}/")
    listed = cora.page("/p/p/queries/")
    assert "… Why do cats purr?" in listed
    assert "Rule" not in listed.partition("<tbody>")[2]

    # Under another template, or none, the same words ask for something else.
    load("Why do cats purr?")
    assert cli("dedup", "p", "--fast", "--json").json["merged"] == 0
    server.add(cli, "m")
    cli("difficulty", "p", "--models", "m", status=(0, 1))
    assert OPENING + asked[1] + ENDING in [call.prompt for call in server.calls]


def test_erasure_takes_their_vectors_and_a_template_that_was_one_persons(load, cli):
    queries = load(*(f"{OPENING}{each}" for each in ("Why wombats?", "How so?", "And geese?")))
    cli("topic", "find", "p")
    cli("erase", "p", queries[0].pk)
    assert Vector.objects.count() == 2
    assert not TemplatePart.objects.exists()
    for query in queries[1:]:
        cli("erase", "p", query.pk)
    assert not on_disk("never promise")


def test_a_long_text_is_read_past_its_start(load, cli, project):
    """Each has an opening of its own, so there is no template to take off."""
    subjects = {
        "bread": "Bake sourdough bread with rye flour. ",
        "stars": "Explain neutron stars. ",
    }
    load(*(f"{n} {RULES[:900]} {text * 15}" for n in range(2) for text in subjects.values()))
    cli("topic", "find", "p", "--count", 2)
    ids = list(project.queries.values_list("pk", flat=True))
    placed = [sorted(t.placings.values_list("query", flat=True)) for t in project.topics.all()]
    assert sorted(placed) == [ids[::2], ids[1::2]]


def test_alignbench_behind_a_template_is_sorted_as_it_is_bare(cli, data, file):
    lines = (data / "alignbench/v1.1.jsonl").read_text("utf-8").split("\n")
    rows = [json.loads(line) for line in lines if line]
    cli("init", "p", "--taxonomy", "alignbench")
    cli("ingest", "p", file([row | {"question": OPENING + row["question"]} for row in rows]))
    cli("dedup", "p")
    queries = {row["id"]: row for row in cli("queries", "p").rows}
    merged = [
        {row["source_id"], queries[row["duplicate_of"]]["source_id"]}
        for row in queries.values()
        if row["dropped"]
    ]
    assert merged == [{"317", "332"}]
    # benchmarks/templates.py has the bare questions beside these.
    assert cli("classify", "p", "--json").json["accuracy"] >= 0.77
    assert len(cli("topic", "find", "p", "--json").json["topics"]) >= 16


def test_the_rules_go_by_the_users_words_even_before_a_short_ending(load, cli):
    cli("rules", "p", "--languages", "zh", "--max-length", 100)
    asked = ["怎么给铜壶除垢？", "猫为什么打呼噜？", "Where do wombats live?", "hi"]
    queries = load(*(f"{OPENING}{each}\n\nCite the rule." for each in asked))
    assert [query.dropped for query in queries] == ["", "", "language", "greeting"]
