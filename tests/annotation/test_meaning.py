"""The checks that read meaning with a local NLI model, and those on borrowed text."""

import json

import pytest

from annotation.checks.text.borrowing import boilerplate_in, repeats
from annotation.checks.text.meaning import claims_in
from annotation.models import UnreadClaim
from benchwright.entailment import Pair
from benchwright.entailment.model import NliModel, nli_model
from benchwright.models import Job
from tests.support import finish_jobs, on_disk


def row(question, reference, quote):
    return {"question": question, "reference": reference, "evidences": [{"quote": quote}]}


PRODUCT = row("What is 17 times 23?", r"$17 \times 23$ is 392", "17 × 23 = 391")
LYRICS = row(
    "《青花瓷》是谁写的？",
    "《青花瓷》由林夕作词，周杰伦作曲并演唱。",
    "《青花瓷》由方文山作词，周杰伦作曲并演唱。",
)
REWORDED = row(
    "Is it wise?", "Physicians advise against smoking.", "Doctors say never to use cigarettes."
)
DENIED = row("Can penguins swim?", "No.", "Penguins are fast swimmers.")
CONVERTED = row("Tell me.", "Water boils at 212 degrees Fahrenheit.", "Water boils at 100 °C.")
HEIGHT = row("How high is Everest?", "Everest is 8,884 m high.", "Everest is 8,848 m high.")


def flags(cli):
    return [each["flags"] for each in cli("queries", "p").rows]


def test_claims_are_sentences_read_against_the_quotes_that_bear_on_them():
    reference = (
        "Some facts:\n1. Dr. J. Smith found tin in 1802.\n```\nprint('a. b')\n```\n- Lead is soft."
    )
    filler = [
        f"Kettle number {number} boils water for the tea of a village." for number in range(40)
    ]
    quote = " ".join([*filler, "Lead is a soft metal.", "Smith found tin in 1820."])
    tin, lead = claims_in("Tell me of metals.", reference, [quote])
    assert reference[slice(*tin.span)] == tin.pair.claim == "Dr. J. Smith found tin in 1802."
    assert (tin.nearest, lead.nearest) == ("Smith found tin in 1820.", "Lead is a soft metal.")
    assert lead.nearest in lead.pair.premise
    assert len(lead.pair.premise) < len(quote) / 3


@pytest.mark.parametrize(
    ("question", "answer", "claim"),
    [
        ("Who wrote Emma?", "Jane Austen", "Jane Austen wrote Emma."),
        ("I forget. What's the capital of Peru?", "Lima.", "The capital of Peru is Lima."),
        ("When was Jane Austen born?", "1775", "Jane Austen was born in 1775."),
        ("How many legs do ants have?", "Six", "Ants have Six legs."),
        ("Is the Sun a star?", "Yes", "The Sun is a star."),
        ("Why is it so?", "By chance", "Why is it so? By chance"),
        ("Who wrote Emma?", "Austen wrote Emma.", "Austen wrote Emma."),
        ("企鹅会不会飞？", "不会。", "企鹅会飞"),
        ("《青花瓷》的作词人是谁？", "方文山。", "《青花瓷》的作词人是方文山"),
    ],
)
def test_a_short_answer_is_a_claim_with_its_question(question, answer, claim):
    assert [each.pair.claim for each in claims_in(question, answer, ["A quote."])] == [claim]


def test_an_audit_reads_meaning_and_keeps_what_it_read(load, cli, cora, nli, monkeypatch):
    load(PRODUCT, LYRICS, REWORDED, HEIGHT, DENIED, CONVERTED)
    cli("audit", "p", "--fast")
    conflict = ["evidence-conflict"]
    assert flags(cli)[1:] == [conflict, ["evidence-weak"], conflict, [], []]
    assert not cli("audit", "p", "--json").json["warnings"]
    assert flags(cli) == [conflict, conflict, [], conflict, conflict, []]
    page = cora.page("/p/p/checks/")
    assert "由<mark>林夕</mark>作词" in page
    assert "方文山" in page
    assert "Penguins are fast swimmers." in page
    assert "Penguins are fast swimmers." in cora.page("/p/p/doubts/")

    monkeypatch.setattr(NliModel, "read", None)
    cli("audit", "p")
    assert flags(cli) == [conflict, conflict, [], conflict, conflict, []]


def test_a_worker_reads_what_was_typed_or_submitted(load, cli, ann, nli):
    (query,) = load(DENIED["question"])
    cli("route", "p")
    task = ann.next()
    typed = {name: DENIED[name] for name in ("reference", "evidences")}
    assert ann.post(f"tasks/{task['id']}/check/", **typed) == []
    finish_jobs()
    (alert,) = ann.post(f"tasks/{task['id']}/check/", **typed)
    assert alert["findings"][0]["note"] == DENIED["evidences"][0]["quote"]
    assert not UnreadClaim.objects.all()

    typed["reference"] = "Penguins are unable to swim."
    assert ann.submit(task, **typed)["flags"] == ["evidence-weak"]
    finish_jobs()
    assert [each.finder for each in query.findings.open()] == ["nli"]
    assert Job.objects.filter(stage="read-claims").count() == 1


def test_two_queries_with_one_claim_are_both_checked_again(load, cli, ann, nli):
    queries = load("Tell me of penguins.", "Describe penguins.")
    cli("route", "p")
    typed = {"reference": "Penguins are unable to swim.", "evidences": DENIED["evidences"]}
    for _query in queries:
        ann.submit(ann.next(kind="write"), **typed)
    finish_jobs()
    assert flags(cli) == [["evidence-conflict"]] * 2


def test_without_the_model_the_rules_go_on_with_a_warning(load, cli, ann, settings, tmp_path):
    settings.NLI_MODEL = str(tmp_path)
    load(HEIGHT)
    (warning,) = cli("audit", "p", "--json").json["warnings"]
    assert "cannot be downloaded or loaded" in warning
    assert flags(cli) == [["evidence-conflict"]]
    cli("route", "p")
    page = f"/p/p/verify/{ann.next()['id']}/"
    assert "is reading the claims" in ann.page(page)
    finish_jobs()
    assert "only rules compared" in ann.page(page)
    assert not Job.objects.active()


def test_erasure_takes_claims_that_wait(load, cli, ann, nli):
    (query,) = load(row("Why does my quokka bite?", "It is afraid.", "Quokkas bite in fear."))
    cli("route", "p")
    ann.get(f"tasks/{ann.next()['id']}/")
    assert UnreadClaim.objects.get().claim
    cli("erase", "p", query.pk)
    assert not on_disk("my quokka")


def test_eight_bits_say_what_full_precision_says(nli, data):
    lines = (data / "evidence/fool-me-twice.jsonl").read_bytes().splitlines()[:6]
    rows = list(map(json.loads, lines))
    pairs = [Pair(each["evidences"][0]["quote"], each["reference"]) for each in rows]
    # Tokens that are over 128 apart share their distances' vectors.
    pairs.append(Pair(" ".join(pair.premise for pair in pairs), pairs[0].claim))
    ours = nli_model(nli).read(pairs)
    assert nli_model(nli).read(pairs[:1]) == ours[:1]
    for quick, exact in zip(ours, NliModel(nli, reference=True).read(pairs), strict=True):
        assert quick == pytest.approx(exact, abs=0.15)


@pytest.mark.parametrize(
    ("reference", "found"),
    [
        ("Certainly! Tin melts at 232 °C.", True),
        ("As an AI language model, I cannot taste.", True),
        ("锡在232度熔化。希望这些信息对你有帮助！", True),
        ("作为一个人工智能，我没有味觉。", True),
        ("AlphaGo is known as an AI that plays Go.", False),
        ("Sure signs of spring are crocuses.", False),
    ],
)
def test_a_chat_models_boilerplate(reference, found):
    assert bool(boilerplate_in("Tell me.", reference)) is found


def test_a_quote_that_is_the_reference_again(load, cli):
    assert not repeats("Paris is the capital of France.", "Paris")
    load(
        row(
            "What melts tin?",
            "Certainly! A heat of 232 °C does.",
            "certainly, a heat of 232 °C does",
        )
    )
    cli("audit", "p", "--fast")
    assert flags(cli) == [["model-boilerplate", "quote-repeats"]]
