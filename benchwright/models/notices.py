"""Storing a notice's code and values beside its English text."""

import json
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from typing import Any, ClassVar, Self, cast

from django.db import models

from benchwright.notices import Notice, from_json, rewritten, to_json
from benchwright.text import map_strings, strings_in

StoredNotices = list[dict[str, Any]] | None


def notices_in(*texts: Any) -> StoredNotices:
    """What `notices` holds for these texts, or lists of texts."""
    found = [to_json(text) for text in strings_in(list(texts)) if isinstance(text, Notice)]
    return found or None


def notices_as_text(text: str) -> str | None:
    """The same as JSON, for `bulk.insert`."""
    return json.dumps([to_json(text)], ensure_ascii=False) if isinstance(text, Notice) else None


def restored(texts: Any, stored: StoredNotices) -> Any:
    """A text or a list of texts, with a notice in place of each text that one of `stored` spells.

    So a text that was changed without its notice is shown as it is.
    """
    by_text: dict[str, str] = {notice: notice for notice in map(from_json, stored or [])}
    return map_strings(lambda text: by_text.get(text, text), texts)


class NoticesField(models.JSONField):
    def pre_save(self, model_instance: models.Model, add: bool) -> StoredNotices:
        names = cast(HasNotices, model_instance).NOTICE_FIELDS
        return notices_in(*(getattr(model_instance, name) for name in names))

    def deconstruct(self) -> tuple[str, str, Sequence[Any], dict[str, Any]]:
        """Migrations name a plain JSON field, so that this class is free to move."""
        name, _path, arguments, options = super().deconstruct()
        return name, "django.db.models.JSONField", arguments, options


class HasNotices(models.Model):
    """A notice that is saved in one of `NOTICE_FIELDS` is a notice again when the row is loaded.

    `update()` and `update_fields` must name `notices` too.
    """

    NOTICE_FIELDS: ClassVar[tuple[str, ...]] = ()

    notices = NoticesField(null=True, editable=False)

    class Meta:
        abstract = True

    @classmethod
    def from_db(
        cls, db: str | None, field_names: Collection[str], values: Collection[Any], **options: Any
    ) -> Self:
        row = super().from_db(db, field_names, values, **options)
        # Deferred fields are not among these, and are not fetched for this.
        loaded = vars(row)
        if loaded.get("notices"):
            for name in loaded.keys() & cls.NOTICE_FIELDS:
                loaded[name] = restored(loaded[name], row.notices)
        return row

    def rewrite(self, change: Callable[[str], str], fields: Iterable[str]) -> None:
        """Change the texts in these fields, and their notices' values with them, and save."""
        names = list(fields)
        for name in names:
            setattr(self, name, map_strings(partial(rewritten, change), getattr(self, name)))
        self.save(update_fields=[*names, "notices"])
