"""How the messages before a question are stored: each once, however many queries share it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from django.db import models

from benchwright.chunks import chunked
from benchwright.database.bulk import among, insert, next_ids
from benchwright.items.history import USER, History, message
from benchwright.models import Project
from benchwright.text import copy_key, digest


class StoredMessage(models.Model):
    """It never changes, since other people's conversations may have it too."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=32, help_text="A hash of its role and content.")
    role = models.CharField(max_length=16)
    content = models.TextField()
    copy_key = models.BigIntegerField(null=True, help_text="As a revision's, if it is a user's.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="message_once")]
        indexes = [
            models.Index(
                fields=["copy_key"], condition=models.Q(copy_key__isnull=False), name="user_turns"
            )
        ]


class StoredHistory(models.Model):
    """A list of messages. Equal histories of a project are one row, so their ids compare them."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=32, help_text="A hash of its messages' keys.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="history_once")]


class HistoryEntry(models.Model):
    history = models.ForeignKey(
        StoredHistory, models.CASCADE, related_name="entries", db_index=False
    )
    position = models.PositiveIntegerField()
    message = models.ForeignKey(StoredMessage, models.RESTRICT, related_name="entries")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["history", "position"], name="entry_once")]


class HasHistory(models.Model):
    """A row that refers to a history. Its own model needs an index on `stored_history`."""

    stored_history = models.ForeignKey(
        StoredHistory, models.RESTRICT, null=True, related_name="%(class)ss", db_index=False
    )
    _history: History | None = None

    class Meta:
        abstract = True

    @property
    def history(self) -> History:
        """Read when it is first needed. For many rows, call `prefetch_histories` first."""
        if self._history is None:
            prefetch_histories([self])
        assert self._history is not None
        return self._history

    @history.setter
    def history(self, history: History) -> None:
        """For a row that is only read. Saving needs `stored_history`, from `store_history`."""
        self._history = history

    def refresh_from_db(self, *args: Any, **kwargs: Any) -> None:
        self._history = None
        super().refresh_from_db(*args, **kwargs)


def load_histories(ids: Iterable[int | None]) -> defaultdict[int | None, History]:
    """By id. Any other key, such as None, gives the empty history."""
    histories: defaultdict[int | None, History] = defaultdict(list)
    wanted = [pk for pk in set(ids) if pk]
    if not wanted:
        return histories
    entries = HistoryEntry.objects.filter(history__in=among(wanted))
    rows = StoredMessage.objects.filter(pk__in=entries.values("message"))
    messages = {
        pk: message(role, content)
        for pk, role, content in rows.values_list("pk", "role", "content")
    }
    for pk, _position, each in sorted(entries.values_list("history", "position", "message")):
        # An erasure may have come between the two reads.
        if each in messages:
            histories[pk].append(messages[each])
    return histories


def prefetch_histories(rows: Iterable[HasHistory]) -> None:
    listed = list(rows)
    histories = load_histories(row.stored_history_id for row in listed)
    for row in listed:
        row.history = list(histories[row.stored_history_id])


def store_history(project_id: int, history: History) -> int | None:
    return store_histories(project_id, [history])[0]


def store_histories(project_id: int, histories: Sequence[History]) -> list[int | None]:
    """The id of each, or None for an empty one. The caller holds the transaction."""
    if not any(histories):
        return [None] * len(histories)
    key_of = cache(digest)
    messages: dict[str, dict[str, str]] = {}
    history_keys = []
    message_keys = {}
    for history in histories:
        keys = [key_of(each["role"], each["content"]) for each in history]
        messages.update(zip(keys, history, strict=True))
        history_key = digest(keys) if keys else ""
        history_keys.append(history_key)
        if keys:
            message_keys[history_key] = keys

    message_ids, new = _assign_ids(StoredMessage, project_id, list(messages))
    rows = [(message_ids[key], key, *_message_columns(messages[key])) for key in new]
    insert(StoredMessage, ["id", "key", "role", "content", "copy_key"], rows, project_id=project_id)

    history_ids, new = _assign_ids(StoredHistory, project_id, list(message_keys))
    new_histories = [(history_ids[key], key) for key in new]
    insert(StoredHistory, ["id", "key"], new_histories, project_id=project_id)
    entries = [
        (history_ids[key], position, message_ids[message_key])
        for key in new
        for position, message_key in enumerate(message_keys[key])
    ]
    insert(HistoryEntry, ["history", "position", "message"], entries)
    return [history_ids.get(key) for key in history_keys]


def delete_unused_histories(project: Project) -> None:
    """Call it in the transaction that deletes or rewrites revisions or originals."""
    histories = StoredHistory.objects.filter(project=project, revisions=None, originals=None)
    for ids in chunked(list(histories.values_list("pk", flat=True))):
        StoredHistory.objects.filter(pk__in=ids).delete()
    messages = StoredMessage.objects.filter(project=project, entries=None)
    for ids in chunked(list(messages.values_list("pk", flat=True))):
        StoredMessage.objects.filter(pk__in=ids).delete()


def _assign_ids(
    model: type[StoredMessage | StoredHistory], project_id: int, keys: list[str]
) -> tuple[dict[str, int], list[str]]:
    """The id for each key, and the keys that have no row yet."""
    stored = model.objects.filter(project=project_id, key__in=among(keys))
    ids = dict(stored.values_list("key", "pk"))
    new = [key for key in keys if key not in ids]
    if new:
        ids.update(zip(new, next_ids(model, len(new)), strict=True))
    return ids, new


def _message_columns(each: dict[str, str]) -> tuple[str, str, int | None]:
    content = each["content"]
    return each["role"], content, copy_key(content) if each["role"] == USER else None
