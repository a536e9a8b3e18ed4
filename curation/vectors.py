"""Stored embeddings, for dedup, classify and topics."""

from collections.abc import Sequence

import numpy as np
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from benchwright.chunks import chunked
from benchwright.embedding import Encoder, Vectors, encoder, normalise
from benchwright.jobs.lease import Lease
from benchwright.text import digest, excerpts
from curation.models import Vector

PHASES = {"loading": _("Loading %(subject)s"), "embedding": _("Embedding")}

# A few seconds of work, and enough texts to fill batches of equal length.
_BATCH = 1000
STORED_AS = "<f2"
# About what the model reads of a text, in letters.
_EXCERPT_LENGTH = 520
_MOST_EXCERPTS = 4


def embed(
    lease: Lease, texts: Sequence[str], *, store: bool = True, throughout: bool = False
) -> Vectors:
    """Embed the texts that have no stored vector; the model is loaded only if there are some.

    The model reads only a text's start. With `throughout`, a long one gets the mean of excerpts.
    """
    model = settings.EMBEDDING_MODEL
    pieces = [_excerpts(text) if throughout else [text] for text in texts]
    hashes = [digest(*each) for each in pieces]
    stored = lease.project.vectors.filter(model=model)
    found = {
        text_hash: bytes(data)
        for chunk in chunked(hashes)
        for text_hash, data in stored.filter(text_hash__in=chunk).values_list("text_hash", "data")
    }
    missing = {key: each for key, each in zip(hashes, pieces, strict=True) if key not in found}
    if missing:
        embedder = load_encoder(lease)
        lease.begin("embedding", total=len(found) + len(missing), done=len(found))
        # Longest first, so that the time left is never understated.
        for keys in chunked(sorted(missing, key=lambda key: -sum(map(len, missing[key]))), _BATCH):
            vectors = _encode(embedder, [missing[key] for key in keys]).astype(STORED_AS)
            new = {key: vector.tobytes() for key, vector in zip(keys, vectors, strict=True)}
            rows = [
                Vector(project=lease.project, model=model, text_hash=key, data=data)
                for key, data in new.items()
                if store
            ]
            with lease.commit(advance=len(keys)):
                # Two stages may be embedding the same text at once.
                Vector.objects.bulk_create(rows, ignore_conflicts=True)
            found.update(new)
    matrix = np.frombuffer(b"".join(found[key] for key in hashes), dtype=STORED_AS)
    return matrix.reshape(len(texts), -1).astype(np.float32)


def hashes_of(text: str) -> set[str]:
    """Those under which a vector of the text may be stored."""
    return {digest(text), digest(*_excerpts(text))}


def _excerpts(text: str) -> list[str]:
    return excerpts(text, _EXCERPT_LENGTH, _MOST_EXCERPTS)


def _encode(embedder: Encoder, texts: list[list[str]]) -> Vectors:
    """Each text is a list of its pieces."""
    vectors = embedder.encode([piece for pieces in texts for piece in pieces])
    starts = np.cumsum([0, *map(len, texts[:-1])])
    return normalise(np.add.reduceat(vectors, starts))


def load_encoder(lease: Lease) -> Encoder:
    lease.begin("loading", subject=settings.EMBEDDING_MODEL)
    return encoder(settings.EMBEDDING_MODEL)
