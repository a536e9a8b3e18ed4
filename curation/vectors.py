"""Stored embeddings, for dedup and classify."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from benchwright.chunks import chunked
from benchwright.embedding import Vectors, encoder
from benchwright.jobs.lease import Lease
from benchwright.text import digest
from curation.models import Vector

PHASES = {"loading": _("Loading %(subject)s"), "embedding": _("Embedding")}

_BATCH = 256
_STORED_AS = "<f2"


@dataclass(frozen=True)
class Embedded:
    vectors: Vectors
    read_whole: list[bool]


def embed(lease: Lease, texts: Sequence[str]) -> Embedded:
    """Embed the texts that have no stored vector; the model is loaded only if there are some."""
    model = settings.EMBEDDING_MODEL
    hashes = [digest(text) for text in texts]
    stored = lease.project.vectors.filter(model=model)
    found = {
        text_hash: (bytes(data), whole)
        for chunk in chunked(hashes)
        for text_hash, data, whole in stored.filter(text_hash__in=chunk).values_list(
            "text_hash", "data", "read_whole"
        )
    }
    missing = {key: text for key, text in zip(hashes, texts, strict=True) if key not in found}
    if missing:
        lease.begin("loading", subject=model)
        embedder = encoder(model)
        lease.begin("embedding", total=len(found) + len(missing), done=len(found))
        # Longest first: like lengths need little padding, and the time left is never understated.
        for keys in chunked(sorted(missing, key=lambda key: -len(missing[key])), _BATCH):
            batch = [missing[key] for key in keys]
            data = [vector.tobytes() for vector in embedder.encode(batch).astype(_STORED_AS)]
            new = dict(zip(keys, zip(data, embedder.reads_whole(batch), strict=True), strict=True))
            rows = [
                Vector(project=lease.project, model=model, text_hash=key, data=d, read_whole=whole)
                for key, (d, whole) in new.items()
            ]
            with lease.commit(advance=len(keys)):
                # Dedup and classify may be embedding the same text at once.
                Vector.objects.bulk_create(rows, ignore_conflicts=True)
            found.update(new)
    matrix = np.frombuffer(b"".join(found[key][0] for key in hashes), dtype=_STORED_AS)
    return Embedded(
        matrix.reshape(len(texts), -1).astype(np.float32), [found[key][1] for key in hashes]
    )
