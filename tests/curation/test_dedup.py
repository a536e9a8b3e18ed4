import json

import pytest

from benchwright.embedding import Encoder
from curation.dedup import job
from tests.support import finish_jobs

ONE, PARAPHRASE = "How do I learn Python quickly?", "How can I quickly learn Python?"
LOOSE = ("Who wrote the play Hamlet?", "Who is the author of the play Hamlet?")


def kept_as(project):
    return [query.duplicate_of_id for query in project.queries.all()]


@pytest.fixture
def embedded(monkeypatch):
    """The texts that reach the transformer."""
    texts, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, new: texts.extend(new) or encode(self, new))
    return texts


def test_a_drop_keeps_its_match_and_score(load, cli, cora):
    kept, _copy, paraphrase, _other = load(
        ONE, ONE.upper(), PARAPHRASE, "Who wrote the play Hamlet?"
    )
    assert cli("dedup", "p", "--json").json["merged"] == 2
    rows = [(row["dropped"], row["duplicate_of"]) for row in cli("queries", "p").rows]
    assert rows == [(None, None), ("duplicate", kept.pk), ("paraphrase", kept.pk), (None, None)]
    (drop,) = cora.get(f"queries/{paraphrase.pk}/")["drops"]
    assert drop["match"] == kept.pk
    assert 0.69 < drop["score"] < 1


def test_an_undo_survives_a_rerun(load, cli, project):
    _kept, copy, paraphrase = load(ONE, ONE, PARAPHRASE)
    # The full run then compares everything again.
    cli("dedup", "p", "--fast")
    for query in (copy, paraphrase):
        cli("query", "restore", "p", query.pk)
    assert cli("dedup", "p", "--json").json["merged"] == 0
    assert project.queries.kept().count() == 3


def test_the_copy_with_a_reference_is_kept(load, cli, project):
    load(ONE, {"question": ONE, "reference": "Practise."})
    cli("dedup", "p")
    assert project.queries.kept().get().current.reference == "Practise."


def test_a_new_log_is_compared_without_embedding_the_old_again(load, cli, project, embedded):
    kept, *_others = load(ONE, PARAPHRASE, "Where is Oslo?")
    cli("dedup", "p")
    load("How should I learn Python quickly?")
    cli("dedup", "p")
    assert project.queries.last().duplicate_of == kept
    assert sorted(embedded) == sorted([ONE, PARAPHRASE, "How should I learn Python quickly?"])


def test_long_prompts_that_differ_late_are_not_merged(load, cli):
    opening = "Read the following report on the harbour and its many ships with care. " * 15
    load(f"{opening}then summarise.", f"{opening}then translate.")
    assert cli("dedup", "p", "--json").json["merged"] == 0


@pytest.mark.parametrize(("decision", "kept"), [("same", 1), ("different", 2)])
def test_a_person_decides_an_unsure_pair(load, cli, cora, project, decision, kept):
    first, second = load(*LOOSE)
    assert cli("dedup", "p", "--json").json["to_review"] == 1
    assert [row["similar_to"] for row in cli("queries", "p").rows] == [[second.pk], [first.pk]]
    (pair,) = cora.get("projects/p/pairs/")["results"]
    cora.page(f"/p/p/dedup/pairs/{pair['id']}/", {"decision": decision})
    cora.post(f"pairs/{pair['id']}/decide/", 409 if kept == 1 else 200, decision=decision)
    # A new rule has everything compared again.
    assert cli("dedup", "p", "--merge-translations", "--json").json["to_review"] == 0
    assert project.queries.kept().count() == kept


def test_work_that_a_person_has_begun_is_not_merged_away(load, cli, ann, ben, project):
    first, second = load(ONE, ONE)
    cli("route", "p")
    assert ann.next() != ben.next()
    assert cli("dedup", "p", "--json").json["merged"] == 0
    cli("pair", "same", "p", first.pk, second.pk)
    assert project.queries.kept().get() == first


def test_the_model_is_a_setting(load, cli, settings, tmp_path):
    load(ONE, PARAPHRASE)
    settings.EMBEDDING_MODEL = str(tmp_path)
    assert f"{tmp_path} cannot be" in cli("dedup", "p", status=1).err


def test_a_later_copy_gives_its_reference_to_the_kept_query(load, cli, project):
    load(ONE)
    cli("dedup", "p")
    load({"question": ONE, "reference": "Practise.", "category": "Code"})
    cli("dedup", "p")
    kept = project.queries.kept().get().current
    assert (kept.reference, kept.category) == ("Practise.", "Code")


def test_of_a_pair_the_verified_query_stays(load, cli, ann, project):
    bare, full = load(ONE, {"question": ONE, "reference": "Practise."})
    cli("route", "p")
    ann.next(kind="write")
    ann.submit(ann.next(kind="verify"), verdict="accept")
    cli("dedup", "p")
    cli("pair", "same", "p", bare.pk, full.pk)
    assert project.queries.kept().get() == full


def test_a_new_wording_lets_go_of_the_old_ones_copies(load, cli, project):
    kept, _copy = load(ONE, ONE)
    cli("dedup", "p")
    cli("query", "edit", "p", kept.pk, "--question", "Who wrote the play Hamlet?")
    assert cli("dedup", "p", "--json").json["merged"] == 0
    assert project.queries.kept().count() == 2


def test_a_screened_out_query_stands_for_nothing(load, cli, project):
    cli("rules", "p", "--max-length", 5)
    load(ONE)
    cli("rules", "p", "--max-length", 0)
    load({"question": ONE, "id": "2"})
    assert cli("dedup", "p", "--json").json["merged"] == 0


def test_the_most_asked_wording_is_kept_with_the_count(load, cli, cora):
    _once, often, *_rest = load(ONE, PARAPHRASE, PARAPHRASE, "Where is Oslo?")
    cli("dedup", "p")
    assert [row["copies"] for row in cli("queries", "p").rows] == [1, 3, 1, 1]
    assert cora.get("projects/p/queries/?order=asked")["results"][0]["id"] == often.pk
    assert "×3" in cora.page("/p/p/queries/")


def test_a_later_paraphrase_with_a_reference_takes_over(load, cli, project):
    load(ONE, ONE)
    cli("dedup", "p")
    better = load({"question": PARAPHRASE, "reference": "Practise."})[-1]
    cli("dedup", "p")
    assert kept_as(project) == [better.pk, better.pk, None]


def test_the_only_reference_is_not_merged_out_of_sight(load, cli):
    load(ONE)
    cli("dedup", "p")
    cli("route", "p")
    load({"question": PARAPHRASE, "reference": "Practise."})
    result = cli("dedup", "p", "--json").json
    assert (result["merged"], result["to_review"]) == (0, 1)


def test_fast_skips_the_transformer_and_a_full_run_looks_again(load, cli, embedded):
    load("如何学好英语？", "怎么学好英语", *LOOSE)
    assert cli("dedup", "p", "--fast", "--json").json["merged"] == 1
    assert embedded == []
    assert cli("dedup", "p", "--json").json["to_review"] == 1
    assert set(embedded) == set(LOOSE)


def test_a_full_run_after_a_fast_one_keeps_what_people_decided(load, cli, project):
    _kept, restored = load("如何学好英语？", "怎么学好英语")
    cli("dedup", "p", "--fast")
    cli("query", "restore", "p", restored.pk)
    result = cli("dedup", "p", "--json").json
    assert (result["merged"], result["to_review"]) == (0, 0)


def test_translations_merge_only_if_the_project_asks(load, cli, cora, project):
    first, *_rest = load("Why is the sky blue?", "天空为什么是蓝色的？", "法国的首都是哪里？")
    result = cli("dedup", "p", "--json").json
    assert (result["merged"], result["to_review"]) == (0, 0)
    cora.post("projects/p/dedup/", 202, merge_translations=True)
    assert finish_jobs().result["merged"] == 1
    load("What is the capital of France?", "What is the capital of Germany?")
    cli("dedup", "p")
    assert kept_as(project) == [None, first.pk, None, first.pk + 2, None]


def test_a_copy_of_what_a_person_merged_follows_it(load, cli, project):
    first, second = load(*LOOSE)
    cli("dedup", "p")
    cli("pair", "same", "p", first.pk, second.pk)
    load(LOOSE[1].upper())
    assert cli("dedup", "p", "--json").json["to_review"] == 0
    assert kept_as(project) == [None, first.pk, first.pk]


def test_a_decision_can_be_taken_back_with_the_copies(load, cli, cora, project):
    first, _copy, second, _other_copy = load(LOOSE[0], LOOSE[0], LOOSE[1], LOOSE[1])
    cli("dedup", "p")
    (pair,) = cli("pair", "list", "p", "--json").json["pairs"]
    cora.post(f"pairs/{pair['id']}/reopen/", 409)
    cora.post(f"pairs/{pair['id']}/decide/", decision="same")
    assert kept_as(project) == [None, first.pk, first.pk, first.pk]
    cli("pair", "reopen", "p", first.pk, second.pk)
    assert kept_as(project) == [None, first.pk, None, second.pk]
    assert cora.get("projects/p/pairs/")["results"][0]["id"] == pair["id"]


def test_agreement_counts_decisions_and_undone_merges(load, cli, cora):
    rows = load(*LOOSE, "北京到上海的高铁要多久", "上海到北京的高铁要多久", ONE, PARAPHRASE)
    cli("dedup", "p")
    pairs = cora.get("projects/p/pairs/")["results"]
    assert {(p["difference"], p["guess"]) for p in pairs} == {
        ("words", "same"),
        ("order", "different"),
    }
    assert pairs[0]["score"] >= pairs[1]["score"]
    for pair in pairs:
        cora.post(f"pairs/{pair['id']}/decide/", decision="different")
    cli("query", "restore", "p", rows[-1].pk)
    counts = {"decided": 2, "agreed": 1, "merged": 1, "undone": 1}
    assert cora.get("projects/p/pairs/agreement/") == counts
    assert "50%" in cora.page("/p/p/dedup/")


def test_a_cluster_is_split_for_good(load, cli, cora, project):
    kept, _copy, other, other_copy = load(ONE, ONE, PARAPHRASE, PARAPHRASE.upper())
    cli("dedup", "p")
    assert "quickly" in cora.page("/p/p/dedup/clusters/")
    cora.page(f"/p/p/dedup/clusters/{kept.pk}/", {"id": other_copy.pk})
    assert kept_as(project) == [None, kept.pk, None, other.pk]
    cora.post(f"queries/{other_copy.pk}/keep/")
    result = cli("dedup", "p", "--json").json
    assert (result["merged"], result["to_review"]) == (0, 0)
    assert "all merged into the same" in cli("cluster", "split", "p", kept.pk, status=1).err


def test_identical_copies_stay_split(load, cli, project):
    first, second, third = load(ONE, ONE, ONE)
    cli("dedup", "p")
    for query in (second, third):
        cli("cluster", "split", "p", query.pk)
        cli("dedup", "p")
    load(ONE.upper())
    assert cli("dedup", "p", "--json").json["to_review"] == 0
    assert kept_as(project) == [None, None, None, first.pk]


def test_what_a_merge_gave_goes_when_it_is_undone(load, cli, project):
    (kept,) = load(ONE)
    cli("dedup", "p")
    copy = load({"question": ONE.upper(), "reference": "Practise.", "category": "Code"})[-1]
    cli("dedup", "p")
    assert cli("queries", "p").rows[0]["reference"] == "Practise."
    cli("cluster", "split", "p", copy.pk)
    kept.refresh_from_db()
    assert (kept.current.reference, kept.current.category) == ("", "")


def test_copies_follow_their_own_wording_out_of_a_reopened_pair(load, cli, project):
    one, _copy, other = load(LOOSE[0], LOOSE[0], LOOSE[1])
    cli("dedup", "p")
    cli("pair", "same", "p", one.pk, other.pk)
    cli("cluster", "keep", "p", other.pk)
    cli("pair", "reopen", "p", one.pk, other.pk)
    assert kept_as(project) == [None, one.pk, None]


def test_a_clusters_representative_is_changed_for_good(load, cli, project):
    first, _copy, chosen = load(ONE, ONE, PARAPHRASE)
    cli("dedup", "p")
    cli("cluster", "keep", "p", chosen.pk)
    load(ONE.upper())
    cli("dedup", "p")
    assert kept_as(project) == [chosen.pk, chosen.pk, None, chosen.pk]
    assert cli("cluster", "show", "p", first.pk, "--json").json["representative"] == chosen.pk
    assert "not merged" in cli("cluster", "keep", "p", chosen.pk, status=1).err


def test_a_query_that_is_reworded_meanwhile_is_left_for_the_next_run(
    load, cli, cora, project, monkeypatch
):
    kept, _paraphrase = load(ONE, PARAPHRASE)
    make_plan = job.make_plan

    def plan_and_edit(*arguments):
        plan = make_plan(*arguments)
        cora.patch(f"queries/{kept.pk}/", revision=1, question="Where is Oslo?")
        return plan

    monkeypatch.setattr(job, "make_plan", plan_and_edit)
    assert cli("dedup", "p", "--json").json["merged"] == 0
    assert project.queries.uncompared().count() == 2


@pytest.mark.parametrize(
    ("rows", "merged"),
    [
        ([], 0),
        ([ONE], 0),
        ([ONE] * 10_000, 9999),
        (["😀😀", "😭😭", "😀😀", "what does 😀 mean", "what does 😭 mean"], 1),
        (["many ships sail " * 6250 + end for end in ("east", "west", "west.")], 1),
    ],
    ids=["none", "one", "identical", "emoji", "long"],
)
def test_odd_logs_go_through_every_stage(load, cli, project, rows, merged):
    if rows:
        load(*rows)
    cli("taxonomy", "load", "p", "alignbench")
    assert cli("dedup", "p", "--json").json["merged"] == merged
    assert cli("classify", "p", "--json").json["uncategorised"] == 0
    topics = cli("topic", "find", "p", "--json").json["topics"]
    assert sum(topic["kept"] for topic in topics) == project.queries.kept().count()


@pytest.mark.parametrize("flags", [[], ["--fast"]])
def test_alignbench_has_one_duplicate(cli, project, data, flags):
    cli("ingest", "p", data / "alignbench/v1.1.jsonl")
    cli("dedup", "p", *flags)
    merged = project.queries.exclude(dropped="").values_list("source_id", "duplicate_of__source_id")
    assert list(merged) == [("332", "317")]
    cli("ingest", "p", data / "alignbench/v1.0.jsonl")
    cli("dedup", "p", *flags)
    assert project.queries.kept().count() == 682


def test_a_pair_that_is_decided_during_a_run_stays_decided(load, cli, cora, project, monkeypatch):
    load("北京到上海的高铁要多久", "上海到北京的高铁要多久")
    cli("dedup", "p", "--fast")
    make_plan = job.make_plan

    def plan_and_decide(*arguments):
        plan = make_plan(*arguments)
        cora.post(f"pairs/{project.pairs.get().pk}/decide/", decision="different")
        return plan

    monkeypatch.setattr(job, "make_plan", plan_and_decide)
    assert cli("dedup", "p", "--json").json["to_review"] == 0
    assert project.pairs.get().decision == "different"


def test_two_that_a_person_told_apart_do_not_meet_in_a_third(load, cli, project):
    one, other = load(
        *(f"How do I improve my English {word}?" for word in ("effectively", "language"))
    )
    cli("dedup", "p")
    project.pairs.get_or_create(query=other, match=one, defaults={"score": 0.3})
    cli("pair", "different", "p", one.pk, other.pk)
    load({"question": "How do I improve my English?", "reference": "Read."})
    cli("dedup", "p")
    assert kept_as(project)[:2] == [None, None]


def test_a_merge_by_hand_is_asked_again_after_a_rewording(load, cli):
    first, second = load(*LOOSE)
    cli("dedup", "p")
    cli("pair", "same", "p", first.pk, second.pk)
    cli("query", "edit", "p", first.pk, "--question", "Who wrote Hamlet, please?")
    assert cli("dedup", "p", "--json").json["to_review"] == 1


def test_a_persons_label_passes_to_the_kept_query(load, cli, project):
    _kept, labelled = load({"question": ONE, "reference": "Practise."}, PARAPHRASE)
    cli("label", "set", "p", labelled.pk, "--category", "Code")
    cli("dedup", "p")
    kept = project.queries.kept().get().current
    assert (kept.reference, kept.category, kept.category_origin) == ("Practise.", "Code", "person")


def test_long_texts_on_other_subjects_are_not_put_to_a_person(load, cli, data):
    lines = (data / "alignbench/v1.1.jsonl").read_text("utf-8").splitlines()
    rows = [row for row in map(json.loads, lines) if row["category"] == "角色扮演"]
    load(*{row["reference"] for row in rows if len(row["reference"]) > 200})
    result = cli("dedup", "p", "--fast", "--json").json
    assert (result["merged"], result["to_review"]) == (0, 0)
