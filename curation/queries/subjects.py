"""The text that says what a query is about, which classify and topics read."""

from django.db.models import QuerySet

from benchwright.chunks import chunked
from benchwright.items.history import USER, History
from benchwright.text import spoken_length
from curation.chatter import is_chatter
from curation.log_templates.finding import Templates
from curation.models import Query
from curation.models.histories import load_histories

# A shorter turn, such as "Go on" or "And in Java?", is about what the user said before.
_SHORTEST_ALONE = 60
_EARLIER_CHARACTERS = 400


def subjects_of(queries: QuerySet[Query], templates: Templates) -> dict[int, str]:
    """By the query's id, in the queries' order."""
    rows = queries.values_list("pk", "revision__question", "revision__stored_history")
    subjects = {}
    for chunk in chunked(rows):
        histories = load_histories(history for _pk, _question, history in chunk)
        for pk, question, history in chunk:
            subjects[pk] = subject_of(question, histories[history], templates)
    return subjects


def subject_of(question: str, history: History, templates: Templates) -> str:
    words = templates.user_words(question)
    if not history or spoken_length(words) >= _SHORTEST_ALONE:
        return words
    return "\n".join([*_earlier_words(history, templates), words])


def _earlier_words(history: History, templates: Templates) -> list[str]:
    """The user's last turns, back to one that can stand alone."""
    earlier: list[str] = []
    for each in reversed(history):
        words = templates.user_words(each["content"]) if each["role"] == USER else ""
        if not is_chatter(words):
            earlier.insert(0, words[:_EARLIER_CHARACTERS])
        if sum(map(spoken_length, earlier)) >= _SHORTEST_ALONE:
            break
    return earlier
