"""Stored embeddings, for dedup, classify and topics."""

from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from django.conf import settings
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from benchwright.chunks import CHUNK, chunked
from benchwright.embedding import Encoder, Vectors, encoder, normalise
from benchwright.jobs.chunks import ChunkWork, Piece
from benchwright.jobs.lease import Lease
from benchwright.jobs.spreading import spread
from benchwright.text import digest, excerpts
from curation.models import Vector

PHASES = {"loading": _("Loading %(subject)s"), "embedding": _("Embedding")}

# A chunk is a second or two of work, and has enough texts to fill batches of equal length.
_CHUNK_TEXTS = 500
_CHUNK_CHARACTERS = 60_000
STORED_AS = "<f2"
# About what the model reads of a text, in letters.
_EXCERPT_LENGTH = 520
_MOST_EXCERPTS = 4


def embed(
    lease: Lease, texts: Sequence[str], *, store: bool = True, throughout: bool = False
) -> Vectors:
    """A row for each text. For very many, `store_missing` and `read` need less memory.

    The model reads only a text's start. With `throughout`, a long one gets the mean of excerpts.
    """
    return read(lease, texts, throughout, store_missing(lease, texts, throughout, store=store))


def store_missing(
    lease: Lease, texts: Sequence[str], throughout: bool, *, store: bool = True
) -> dict[str, bytes]:
    """Embed the texts that have no stored vector; the model is loaded only if there are some.

    Without `store`, the new vectors are returned instead, by their texts' hashes.
    """
    missing: dict[str, str] = {}
    for part in chunked(texts):
        by_hash = {digest(*_pieces_of(text, throughout)): text for text in part}
        known = _stored(lease).filter(text_hash__in=by_hash).values_list("text_hash", flat=True)
        known_hashes = set(known)
        missing.update(each for each in by_hash.items() if each[0] not in known_hashes)
    unstored: dict[str, bytes] = {}
    if missing:
        load_encoder(lease)
        lease.begin("embedding", total=len(texts), done=len(texts) - len(missing))
        # Longest first, so that the time left is never understated.
        longest_first = sorted(missing.values(), key=len, reverse=True)
        pieces = (
            Piece({"model": settings.EMBEDDING_MODEL, "texts": part, "store": store}, len(part))
            for part in _in_chunks(_pieces_of(text, throughout) for text in longest_first)
        )
        for count, encoded in spread(lease, Embedding, pieces):
            unstored.update((key, b64decode(data)) for key, data in encoded.items())
            lease.count(count)
    return unstored


def read(
    lease: Lease, texts: Sequence[str], throughout: bool, unstored: Mapping[str, bytes] = {}
) -> Vectors:
    """The vectors of texts that `store_missing` has seen."""
    matrix = np.empty((0, 0), np.float32)
    for start in range(0, len(texts), CHUNK):
        hashes = [digest(*_pieces_of(text, throughout)) for text in texts[start : start + CHUNK]]
        found = dict(_stored(lease).filter(text_hash__in=hashes).values_list("text_hash", "data"))
        data = b"".join(unstored.get(key) or found[key] for key in hashes)
        rows = np.frombuffer(data, dtype=STORED_AS).reshape(len(hashes), -1)
        if not start:
            matrix = np.empty((len(texts), rows.shape[1]), np.float32)
        matrix[start : start + CHUNK] = rows
    return matrix


class Embedding(ChunkWork):
    """Its result has the vectors that are not to be stored."""

    kind = "embed"

    def do(self, piece: Piece) -> None:
        model = piece.payload["model"]
        texts = piece.payload["texts"]
        vectors = _encode(encoder(model), texts).astype(STORED_AS)
        rows = [
            Vector(project=self.project, model=model, text_hash=digest(*text), data=row.tobytes())
            for text, row in zip(texts, vectors, strict=True)
        ]
        to_store, to_return = (rows, []) if piece.payload["store"] else ([], rows)
        encoded = {row.text_hash: b64encode(row.data).decode() for row in to_return}
        with self.feed.finish(piece, encoded):
            # Two stages may be embedding the same text at once.
            Vector.objects.bulk_create(to_store, ignore_conflicts=True)


def _stored(lease: Lease) -> QuerySet[Vector]:
    return lease.project.vectors.filter(model=settings.EMBEDDING_MODEL)


def _pieces_of(text: str, throughout: bool) -> list[str]:
    return _excerpts(text) if throughout else [text]


def _in_chunks(texts: Iterable[list[str]]) -> Iterator[list[list[str]]]:
    chunk: list[list[str]] = []
    size = 0
    for pieces in texts:
        chunk.append(pieces)
        size += sum(map(len, pieces))
        if len(chunk) == _CHUNK_TEXTS or size > _CHUNK_CHARACTERS:
            yield chunk
            chunk = []
            size = 0
    if chunk:
        yield chunk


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
