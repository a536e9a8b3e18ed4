"""Searching a project's library. Each process keeps the index of the last few in memory."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from django.conf import settings
from django.db.models import Count, Max, Q

from annotation.evidence.library import library_url
from annotation.library.index import Index
from annotation.models import Passage
from benchwright import hub
from benchwright.access import Actor, require
from benchwright.embedding import Vectors, encoder
from benchwright.errors import Refused
from benchwright.models import Project, Role
from curation.vectors import STORED_AS

_MAX_CHARACTERS = 2000
# Or each request that comes while an index is built would build one too.
_building = threading.Lock()


@dataclass(frozen=True)
class FoundPassage:
    document: str
    document_id: int
    version: int
    quote: str
    # For the evidence.
    url: str


def search_library(actor: Actor, project: Project, text: str, limit: int) -> list[FoundPassage]:
    require(actor, project, Role.ANNOTATOR)
    model = settings.EMBEDDING_MODEL
    state = project.documents.aggregate(
        count=Count("pk"),
        changed=Max("updated_at"),
        embedded=Count("pk", filter=Q(embedded_with=model)),
    )
    text = text[:_MAX_CHARACTERS]
    if not state["count"] or not text.strip():
        return []
    # While a job embeds the passages, the index is not built again for each one.
    stamp = (state["count"], state["changed"], state["embedded"] == state["count"])
    with _building:
        ids, index = _index_of(project.pk, model, stamp)
    vector = None if index.vectors is None else _embedding(text)
    best = [ids[position] for position in index.search(text, vector, limit)]
    rows = Passage.objects.filter(pk__in=best).values_list(
        "pk", "document__name", "document", "document__version", "text"
    )
    found = {
        pk: FoundPassage(name, document, version, quote, library_url(name, version))
        for pk, name, document, version, quote in rows
    }
    return [found[pk] for pk in best if pk in found]


@lru_cache(maxsize=2)
def _index_of(project_id: int, model: str, stamp: object) -> tuple[list[int], Index]:
    passages = Passage.objects.filter(document__project=project_id).order_by()
    rows = sorted(passages.values_list("pk", "terms", "vector", "document__embedded_with"))
    embedded = {at: vector for at, (_pk, _terms, vector, by) in enumerate(rows) if by == model}
    vectors = None
    if embedded:
        known = np.frombuffer(b"".join(embedded.values()), STORED_AS).reshape(len(embedded), -1)
        vectors = np.zeros((len(rows), known.shape[1]), np.float32)
        vectors[list(embedded)] = known
    return [row[0] for row in rows], Index([bytes(row[1]) for row in rows], vectors)


def _embedding(text: str) -> Vectors | None:
    """None on a machine without the model: nobody should wait for a download while they type."""
    if hub.is_available_locally(settings.EMBEDDING_MODEL):
        with suppress(Refused):
            return np.asarray(encoder(settings.EMBEDDING_MODEL).encode([text])[0])
    return None
