"""The options that say how a file's columns are read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from benchwright.errors import Refused
from benchwright.items.kinds import ITEM_KINDS, find_kind
from benchwright.models import Project
from benchwright.stages.options import ApiField, Choice, Count, Lines, Option, Switch, Text
from benchwright.ui.forms import KIND_CHOICES
from curation.ingest.chats.chat import ALL, FIRST, LAST
from curation.ingest.columns import FIELDS, SCHEMA
from curation.sources.options import FileOptions


class _ItemKind(Option):
    def form_field(self, project: Project, default: Any, **shared: Any) -> forms.Field:
        choices = [("", _("Detected")), *KIND_CHOICES]
        return forms.ChoiceField(choices=choices, required=False, **shared)

    def api_field(self, default: Any, **shared: Any) -> ApiField:
        return serializers.ChoiceField(list(ITEM_KINDS), required=False, **shared)

    def argument(self, default: Any) -> dict[str, Any]:
        return {"choices": list(ITEM_KINDS)}


class _Turns(Choice):
    def form_field(self, project: Project, default: Any, **shared: Any) -> forms.Field:
        detected = ("", _("A request's last, and a finished conversation's first"))
        return forms.ChoiceField(choices=[detected, *self.choices], required=False, **shared)


@dataclass(frozen=True, kw_only=True)
class ColumnOptions(FileOptions):
    column: Annotated[
        str,
        Text(
            _("Question column"),
            hint=_("Detected if left empty."),
            help="the one that holds the question",
            metavar="C",
            rare=True,
        ),
    ] = ""
    kind: Annotated[
        str,
        _ItemKind(_("Kind of item"), help="of the items; by their columns if left out", rare=True),
    ] = ""
    map: Annotated[
        Sequence[str],
        Lines(
            _("Other columns"),
            hint=_(
                "One field on each line, such as options=A,B,C,D or question=passage,question. "
                "The kinds have the fields options, accepted, tolerance, language, tests and setup."
            ),
            help=f"each is FIELD=COLUMN, for {', '.join(FIELDS)}; several columns as in "
            "options=A,B,C; no column leaves the field out",
            metavar="FIELD=COLUMN",
            rare=True,
        ),
    ] = ()
    no_header: Annotated[
        bool, Switch(_("The table has no header"), help="columns go by number, from 1", rare=True)
    ] = False

    def for_reader(self) -> dict[str, Any]:
        """What the reader takes, and a job stores as `how`."""
        return {
            "columns": self._columns(),
            "all_turns": False,
            "turns": "",
            "kind": self.kind and find_kind(self.kind).name,
            "encoding": self.encoding,
            "plain": False,
            "no_header": self.no_header,
        }

    def _columns(self) -> dict[str, str]:
        columns: dict[str, str] = {}
        for entry in self.map:
            field, equals, name = entry.partition("=")
            if not equals or field not in FIELDS:
                message = gettext(
                    "A mapping is FIELD=COLUMN, where the field is one of %(fields)s."
                )
                raise Refused(message % {"fields": ", ".join(FIELDS)})
            if name and columns.get(field) and field in SCHEMA.combinable:
                name = f"{columns[field]},{name}"
            columns[field] = name
        if self.column:
            columns["question"] = self.column
        if self.no_header:
            return {field: _numbered_columns(names) for field, names in columns.items()}
        return columns


@dataclass(frozen=True, kw_only=True)
class IngestOptions(ColumnOptions):
    limit: Annotated[
        int | None,
        Count(
            _("Read only the first rows"),
            hint=_("All if left empty."),
            help="read only this many rows",
            rare=True,
        ),
    ] = None
    turns: Annotated[
        str | None,
        _Turns(
            _("Which turn of a chat is the query"),
            help="of a chat; by default a request's last, and a finished conversation's first",
            choices=[
                (FIRST, _("The first that is more than a greeting")),
                (LAST, _("The user's last")),
                (ALL, _("Each of the user's")),
            ],
            rare=True,
        ),
    ] = None
    all_turns: Annotated[bool, Switch(help="the same as --turns all", rare=True)] = False
    plain: Annotated[
        bool,
        Switch(_("Each line is a question"), help="each line is a question", rare=True),
    ] = False

    def for_reader(self) -> dict[str, Any]:
        if self.all_turns and self.turns not in (None, "", ALL):
            raise Refused(gettext("Choose the turns in one way only."))
        turns = ALL if self.all_turns else self.turns or ""
        how = {"turns": turns, "all_turns": turns == ALL, "plain": self.plain}
        return super().for_reader() | how


def _numbered_columns(names: str) -> str:
    """`2,4-5` stands for the columns 2, 4 and 5 of a table that has no header."""
    columns = []
    for name in names.split(","):
        span = re.fullmatch(r"(?P<first>\d{1,2})-(?P<last>\d{1,2})", name.strip())
        numbers = range(int(span["first"]), int(span["last"]) + 1) if span else range(0)
        if numbers:
            columns += [f"column {number}" for number in numbers]
        elif name.strip().isdecimal():
            columns.append(f"column {name.strip()}")
        else:
            columns.append(name)
    return ",".join(columns)
