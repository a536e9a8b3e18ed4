import json

import numpy as np
import pytest
from django.conf import settings

from benchwright.embedding import Encoder, encoder, normalise
from benchwright.embedding.checkpoint import open_checkpoint
from curation.dedup import likelihood
from curation.dedup.comparing import Method
from curation.dedup.matching import find_matches
from curation.dedup.search import neighbours

TEXTS = ["Why is the sky blue?", "天空为什么是蓝色的？", "😀", "Tell me about ships. " * 60]


@pytest.fixture
def model():
    return encoder(settings.EMBEDDING_MODEL)


def test_the_quantised_model_agrees_with_sentence_transformers(model):
    reference = Encoder(settings.EMBEDDING_MODEL, reference=True)
    assert (model.encode(TEXTS) * reference.encode(TEXTS)).sum(axis=1).min() > 0.99
    assert model.reads_whole(TEXTS) == [True, True, True, False]
    assert likelihood.is_fitted_to(model.table.fingerprint)


def test_a_vector_does_not_depend_on_its_batch(model):
    together = model.encode(["Why is the sea green?", TEXTS[0]])[1]
    assert np.allclose(together, model.encode(TEXTS[:1])[0], atol=1e-5)


def test_another_kind_of_model_runs_through_torch_and_merges_only_the_same_words(
    model, tmp_path, load, cli, settings
):
    import torch
    from transformers import AutoModel, AutoTokenizer, DistilBertConfig

    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(
        open_checkpoint(settings.EMBEDDING_MODEL).tokenizer.parent
    )
    config = DistilBertConfig(
        vocab_size=len(tokenizer), dim=32, n_layers=1, n_heads=2, hidden_dim=8
    )
    AutoModel.from_config(config).save_pretrained(tmp_path / "model")
    tokenizer.save_pretrained(tmp_path / "model")
    settings.EMBEDDING_MODEL = str(tmp_path / "model")
    kept, _added = load("How do I bake sourdough bread?", "How do I bake sourdough bread quickly?")
    result = cli("dedup", "p", "--json").json
    assert result["merged"] == 0
    assert "not tuned" in result["warnings"][0]
    cli("topic", "find", "p")
    assert {vector.model for vector in kept.project.vectors.all()} == {settings.EMBEDDING_MODEL}


def test_the_index_finds_what_exact_search_finds():
    random = np.random.default_rng(0)
    bases = random.normal(size=(3500, 48))
    twins = bases + 0.25 * random.normal(size=bases.shape)
    vectors, rows = normalise(np.vstack([bases, twins]).astype(np.float32)), np.arange(7000)
    exact, indexed = (
        set(zip(*neighbours(vectors, rows, rows, most=2, floor=0.9, probes=probes), strict=True))
        for probes in (None, 10)
    )
    assert len(exact) > 6900
    assert indexed <= exact
    assert len(indexed) > 0.98 * len(exact)


def test_a_crowd_of_near_vectors_yields_few_pairs():
    vectors, rows = normalise(np.ones((3000, 8), np.float32)), np.arange(3000)
    assert len(neighbours(vectors, rows, rows, most=4, floor=0.5, probes=3)[0]) == 4 * 3000


def test_there_are_no_chains(model):
    # The first and the last each add a word to the one between them.
    texts = [f"How do I improve my English{word}?" for word in (" effectively", "", " language")]
    method = Method(model, model.encode)
    for pair in (texts[:2], texts[1:]):
        assert len(find_matches(pair, method).merges) == 1
    assert [link[:2] for link in find_matches(texts, method).merges] == [(0, 1)]


def test_labelled_pairs_are_merged_more_precisely_than_by_cosine(model, data):
    with (data / "pairs/lcqmc.jsonl").open(encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    # The weights were fitted on the even rows, so these are odd ones that share no text with them.
    fitted = {pair[side] for pair in rows[::2] for side in "ab"}
    pairs = [pair for pair in rows[1::2] if fitted.isdisjoint([pair["a"], pair["b"]])][:1000]
    assert len(pairs) == 1000
    texts = list(dict.fromkeys(pair[side] for pair in pairs for side in "ab"))
    matches = find_matches(texts, Method(model, model.encode))
    assert matches == find_matches(texts, Method(model, model.encode))
    kept_as = {texts[link.second]: texts[link.first] for link in matches.merges}
    assert kept_as.keys().isdisjoint(kept_as.values())
    merged = [
        p["same"] for p in pairs if kept_as.get(p["a"], p["a"]) == kept_as.get(p["b"], p["b"])
    ]
    assert np.mean(merged) >= 0.9
    assert sum(merged) >= 0.42 * sum(pair["same"] for pair in pairs)
