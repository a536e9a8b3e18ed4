"""Which model drafted a reference, so that it is neither scored against it nor votes on it."""

from collections import defaultdict
from collections.abc import Sequence

from benchwright.models import Project
from curation.models import Purpose, Query


def drafters_of(project: Project, queries: Sequence[Query]) -> defaultdict[int, set[str]]:
    """By query id: the models whose draft is its reference."""
    drafted = {query.pk: query.current for query in queries if query.current.is_drafted}
    keys = {content.question_key for content in drafted.values()}
    drafts = project.answers.filter(purpose=Purpose.DRAFT, prompt_hash__in=keys).order_by()
    authors = defaultdict(set)
    for key, text, model in drafts.values_list("prompt_hash", "text", "model"):
        authors[key, text].add(model)
    found = {pk: authors[each.question_key, each.reference] for pk, each in drafted.items()}
    return defaultdict(set, found)
