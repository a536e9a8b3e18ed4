"""Difficulty with no references, the reasons for what is left out, and thrifty runs."""

import re

import pytest

from benchwright.judging.creative import is_creative
from curation.models import Drop
from exports.releases.card import card_of
from tests.model_server import fails, says
from tests.support import item

# Model-written.
CREATIVE = [
    "Lets play a text rpg",
    "Write a short poem about rain.",
    "Pretend you are a pirate and greet me.",
    "Come up with five names for my bakery.",
    "Could you draft a farewell email to my team?",
    "Tell me a bedtime story about an owl.",
    "写一首关于秋天的诗。",
    "请你扮演一位导游，带我逛故宫。",
    "帮我给小猫起个名字。",
    "给新开的咖啡店想几个广告语。",
]
FACTUAL = [
    "Who wrote the poem Ozymandias?",
    "Write a Python function that reverses a name.",
    "Tell me the name of Peru's capital.",
    "What is the boiling point of ethanol?",
    "How many bones does an adult have?",
    "What role does insulin play in the body?",
    "《静夜思》这首诗是谁写的？",
    "写出水的化学式。",
    "长江有多长？",
    "酶在消化中扮演了什么角色？",
]


def number_in(call):
    return int(re.search(r"(\d+) squared", call.prompt)[1])


def score(cli, *options, status=0):
    return cli("difficulty", "p", "--json", *options, status=status).json


@pytest.fixture
def record(cli, file):
    def answers(**by_model):
        rows = [
            {"question_id": f"q{number}", "model_id": model, "answer": answer}
            for model, given in by_model.items()
            for number, answer in given.items()
        ]
        cli("record", "p", file(rows, "answers.jsonl"))

    return answers


def test_creative_requests_are_known_and_factual_ones_are_not():
    assert list(filter(is_creative, CREATIVE + FACTUAL)) == CREATIVE


@pytest.mark.parametrize(
    "question",
    [
        "I need help with this error message: KeyError 3",
        "Tell me how many letters strawberry has",
        "生成树协议如何防止通信环路？",
        "编码和解码在通信中的作用",
    ],
)
def test_a_word_for_a_work_does_not_make_a_question_creative(question):
    assert not is_creative(question)


def test_creative_requests_are_sampled_and_no_commoner_among_the_kept(load, cli, cora, server):
    load(*CREATIVE, *FACTUAL)
    for name in "ab":
        server.add(cli, name)
    server.script = lambda call: says("Perhaps so." if call.model == "a" else "It is tin.")
    result = score(cli, "--models", "a,b", "--keep", 0.3)
    rows = cli("queries", "p").rows
    assert result["basis"] == {"unranked": 10, "disagreement": 10}
    assert [sum(not row["dropped"] for row in half) for half in (rows[:10], rows[10:])] == [3, 3]
    assert {(row["difficulty"], row["dropped"]) for row in rows[:10]} == {
        (None, None),
        (None, "surplus"),
    }
    assert len(server.calls) == 20
    assert "sampled evenly" in cora.page("/p/p/difficulty/")
    assert cli("route", "p", "--json").json["routed"] == 6

    server.add(cli, "j")
    server.script = lambda call: says("[[5]]" if call.model == "j" else "So be it.")
    assert score(cli, "--models", "a,b", "--judge", "j")["basis"] == {"unaided": 20}


def test_disagreement_is_about_the_answer_and_not_its_wording(load, cli, record):
    load(
        {"id": "q1", "question": "A car goes 60 km in 2 hours. What is its speed?"},
        {"id": "q2", "question": "A car goes 90 km in 4 hours. What is its speed?"},
    )
    record(
        a={1: "Divide distance by time: 60 / 2 = 30 km/h.", 2: "The speed is 90 / 4 = 22.5 km/h."},
        b={1: "The answer is 30.", 2: "The speed is 90 / 4 = 20.5 km/h."},
    )
    assert "Weak: with no reference" in cli("difficulty", "p", "--models", "a,b").out
    agreed, disputed = cli("queries", "p").rows
    assert agreed["difficulty"] < 0.3 < 0.7 < disputed["difficulty"]


def test_a_drafter_is_not_scored_against_itself(load, cli, cora, server):
    load(*(item(n, reference="") for n in (2, 3, 4)), item(5))
    for name in ("big", "a", "b"):
        server.add(cli, name)

    def script(call):
        number = number_in(call)
        if call.model == "big":
            return fails(400) if number == 4 else says(str(number**2))
        return says(str(number**2 + (number == 3) * (1 + (call.model == "a"))))

    server.script = script
    options = ["--models", "big,a,b", "--draft-with", "big"]
    assert score(cli, *options, "--dry-run")["calls"] == {"big": 4, "a": 4, "b": 4}
    result = score(cli, *options)
    assert (result["calls"], result["unscored"]) == ({"big": 4, "a": 3, "b": 3}, 1)
    assert [each["basis"] for each in result["trust"]] == ["reference", "draft"]
    rows = cli("queries", "p").rows
    assert [(row["reference_origin"], row["difficulty"]) for row in rows] == [
        ("model", 0),
        ("model", 1),
        (None, None),
        ("file", 0),
    ]
    (doubt,) = cora.get("projects/p/doubts/")["doubts"]
    assert (doubt["query"], doubt["doubt"] >= 0.3) == (rows[1]["id"], True)


def test_recorded_answers_serve_as_drafts_but_a_refusal_does_not(load, cli, record):
    load(item(2, reference=""), item(3, reference=""))
    record(big={2: "4", 3: "I don't know."}, a={2: "4", 3: "9"}, b={2: "5", 3: "9"})
    assert score(cli, "--models", "big,a,b", "--draft-with", "big")["calls"] == {}
    rows = cli("queries", "p").rows
    assert [(row["reference"], row["difficulty_basis"]) for row in rows] == [
        ("4", "reference"),
        ("", "disagreement"),
    ]
    assert rows[0]["difficulty"] == 0.5


def test_what_the_panel_failed_is_never_called_easy(load, cli, cora, record):
    load(*map(item, range(10, 20)))
    record(a=dict.fromkeys(range(10, 20), "100"))
    result = score(cli, "--models", "a")
    assert (result["dropped"], result["surplus"]) == (5, 4)
    assert "hardly differ" in result["warnings"][0]
    assert "stronger models" in result["warnings"][0]
    drop = Drop.objects.filter(reason="surplus").first()
    assert "tied with one that was kept" in cora.page(f"/p/p/queries/{drop.query_id}/")
    assert cli("keep", "p", 1, "--json").json["kept"] == 10


def test_a_thrifty_run_keeps_the_hardest_and_later_asks_only_what_is_missing(load, cli, server):
    load(*map(item, range(100, 200)))
    for price, name in enumerate("edcba", 1):
        server.add(cli, name, "--price-in", price, "--price-out", price)
    # The dearer the model, the more of the first hundred it knows.
    limits = {"e": 140, "d": 150, "c": 160, "b": 170, "a": 180}
    server.script = lambda call: says(
        str(number_in(call) ** 2 * (number_in(call) < limits[call.model]))
    )
    options = ["--models", "a,b,c,d,e", "--thrifty", "--keep"]
    prices = score(cli, *options, 0.2, "--dry-run")
    assert (prices["full"]["calls"], prices["thrifty"]["calls"]) == (500, 281)
    assert prices["cost"] == prices["thrifty"]["cost"] < prices["full"]["cost"] / 2

    result = score(cli, *options, 0.2)
    assert result["calls"] == {"e": 100, "d": 72, "c": 51, "b": 37, "a": 26}
    assert len(server.calls) == 286
    rows = cli("queries", "p").rows
    kept = [row for row in rows if not row["dropped"]]
    assert {row["difficulty_answers"] for row in kept} == {None}
    assert min(row["difficulty"] for row in kept) >= 0.8
    early = next(row for row in rows if row["difficulty_answers"] == 1)
    assert "judged on: 1" in Drop.objects.get(query=early["id"]).note

    assert "only some of the panel" in cli("keep", "p", 0.4).err
    assert "no thrift" in cli("keep", "p", 0.4, "--by", "separating", status=1).err
    score(cli, *options, 0.4)
    assert max(call.number for call in server.calls) == 1
    assert 286 < len(server.calls) < 400


def test_one_file_is_scored_alone(cli, project, file, record):
    cli("ingest", "p", file([item(2), item(3)], "may.jsonl"))
    record(a={2: "4", 3: "0"})
    score(cli, "--models", "a")
    before = list(project.queries.values())
    cli("ingest", "p", file([item(4), item(5)], "june.jsonl"))
    record(a={4: "16", 5: "25"}, b={4: "16", 5: "0"})
    error = cli("difficulty", "p", "--models", "a", "--source", "july.jsonl", status=1).err
    assert "june.jsonl, may.jsonl" in error
    result = score(cli, "--models", "a,b", "--source", "june.jsonl")
    assert (result["kept"], result["dropped"], result["warnings"]) == (1, 1, [])
    assert list(project.queries.values()[:2]) == before


def test_the_card_names_the_basis(load, cli, record, ann, cora, project):
    load(item(2))
    record(a={2: "5"})
    score(cli, "--models", "a")
    cli("route", "p")
    ann.submit(ann.next(), verdict="accept")
    cli("set", "create", "p", "s")
    cli("set", "approve", "p", "s", "--as", "cora")
    cli("release", "p", "1.0", "--set", "s")
    assert "| Against the reference | 1 | Rough:" in card_of(project.releases.get().record)
