"""Replacing flagged words in a stored query. Callers hold the transaction."""

import re
from collections.abc import Callable
from functools import partial

from benchwright.models import User
from curation.models import Basis, Origin, Query, Revision
from curation.models.answers import RECORDED
from curation.models.queries import REDACTION


def redact_query(user: User | None, query: Query, words: str, placeholder: str) -> bool:
    """Append a revision without the words. False if the query no longer has them.

    Nobody has written anything by this, so the reference stays its author's, and the stages
    treat the query as they did before.
    """
    old = query.current
    pattern = re.compile(rf"(?<![A-Za-z]){re.escape(words)}(?![A-Za-z])")
    replace = partial(pattern.sub, placeholder)
    redacted = old.content.map_texts(replace)
    if redacted == old.content:
        return False
    new = query.revise(
        Origin.PERSON, user, started_from=REDACTION, verbatim=old.verbatim, **redacted.values()
    )
    if new.question_key != old.question_key:
        _copy_records(query, old, replace)
        _compare_again(query)
    return True


def _compare_again(query: Query) -> None:
    """Without the name, it may be a copy of another query."""
    # Dedup keeps to a person's undoing of a merge only while the query counts as compared.
    if query.drops.filter(overruled=True, match__isnull=False).exists():
        query.skimmed = True
    else:
        query.compared = False
    query.save(update_fields=["skimmed", "compared"])


def _copy_records(query: Query, old: Revision, replace: Callable[[str], str]) -> None:
    """Copy recorded answers and ratings to the new question's key: they cannot be made again."""
    old_hash = old.question_key
    new_hash = query.current.question_key
    recorded = query.project.answers.filter(settings=RECORDED)
    copy_ids: dict[int | None, int] = {}
    for answer in recorded.filter(prompt_hash=old_hash):
        source_id = answer.pk
        answer.pk = None
        answer.query = query
        answer.prompt_hash = new_hash
        answer.sample = recorded.filter(prompt_hash=new_hash, model=answer.model).count()
        answer.text = replace(answer.text)
        answer.save()
        copy_ids[source_id] = answer.pk
    for rating in query.ratings.filter(basis=Basis.RECORDED, key=old_hash):
        # A rating that was given against an earlier reference stays with that one.
        if rating.revision.reference in ("", old.reference):
            rating.revision = query.current
        rating.pk = None
        rating.key = new_hash
        rating.answer_id = copy_ids.get(rating.answer_id)
        rating.reasons = replace(rating.reasons)
        rating.save()
