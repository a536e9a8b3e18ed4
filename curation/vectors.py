"""Stored embeddings, for dedup, classify and topics."""

from collections.abc import Sequence

import numpy as np
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from benchwright.chunks import chunked
from benchwright.embedding import Encoder, Vectors, encoder
from benchwright.jobs.lease import Lease
from benchwright.text import digest
from curation.models import Vector

PHASES = {"loading": _("Loading %(subject)s"), "embedding": _("Embedding")}

# A few seconds of work, and enough texts to fill batches of equal length.
_BATCH = 1000
_STORED_AS = "<f2"


def embed(lease: Lease, texts: Sequence[str], *, store: bool = True) -> Vectors:
    """Embed the texts that have no stored vector; the model is loaded only if there are some."""
    model = settings.EMBEDDING_MODEL
    hashes = [digest(text) for text in texts]
    stored = lease.project.vectors.filter(model=model)
    found = {
        text_hash: bytes(data)
        for chunk in chunked(hashes)
        for text_hash, data in stored.filter(text_hash__in=chunk).values_list("text_hash", "data")
    }
    missing = {key: text for key, text in zip(hashes, texts, strict=True) if key not in found}
    if missing:
        embedder = load_encoder(lease)
        lease.begin("embedding", total=len(found) + len(missing), done=len(found))
        # Longest first, so that the time left is never understated.
        for keys in chunked(sorted(missing, key=lambda key: -len(missing[key])), _BATCH):
            vectors = embedder.encode([missing[key] for key in keys]).astype(_STORED_AS)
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
    matrix = np.frombuffer(b"".join(found[key] for key in hashes), dtype=_STORED_AS)
    return matrix.reshape(len(texts), -1).astype(np.float32)


def load_encoder(lease: Lease) -> Encoder:
    lease.begin("loading", subject=settings.EMBEDDING_MODEL)
    return encoder(settings.EMBEDDING_MODEL)
