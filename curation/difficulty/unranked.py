"""Finding the queries that only a model as judge can rank."""

from collections.abc import Sequence

from benchwright.items.kinds import is_checkable
from benchwright.judging.creative import CREATIVE_LABELS, is_creative
from curation.models import Origin, Revision
from curation.queries.ordering import in_chunks

_SURE_OF_THE_LABEL = 0.8


def creative_among(ids: Sequence[int]) -> list[int]:
    return [query.pk for chunk in in_chunks(ids) for query in chunk if _is_creative(query.current)]


def _is_creative(content: Revision) -> bool:
    if is_checkable(content):
        return False
    is_guess = content.category_origin == Origin.MODEL
    is_sure = not is_guess or (content.category_confidence or 0) >= _SURE_OF_THE_LABEL
    if is_sure and not CREATIVE_LABELS.isdisjoint([content.category, content.subcategory]):
        return True
    asked = [content.question]
    if not content.question.rstrip().endswith(("?", "？")):
        # "Make it shorter" goes on with what was asked before.
        asked += [each["content"] for each in content.history if each["role"] == "user"][:1]
    return any(map(is_creative, asked))
