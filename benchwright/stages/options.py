"""A stage's options, and the form, the serializer and the flags that are made from them.

The options are the fields of a dataclass. Each is annotated with an `Option`:

    @dataclass(frozen=True, kw_only=True)
    class RouteOptions:
        limit: Annotated[int | None, Count(_("At most"), help="the hardest N")] = None

A field with no default is required.
"""

from __future__ import annotations

import dataclasses
import inspect
from argparse import ArgumentParser, BooleanOptionalAction
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import KW_ONLY, MISSING, dataclass
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias, TypeVar, get_type_hints

from django import forms
from rest_framework import serializers

from benchwright.api.fields import CountField
from benchwright.command import positive
from benchwright.models import Project
from benchwright.text import split_names
from benchwright.ui import forms as ui_forms

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

T = TypeVar("T")
ApiField: TypeAlias = "serializers.Field[Any, Any, Any, Any]"


@dataclass(frozen=True)
class Option:
    """How one option is asked for. A subclass gives the field for each of the entry points."""

    # The form's label, and the line under the field.
    label: StrOrPromise = ""
    _: KW_ONLY
    hint: StrOrPromise = ""
    # For `--help` and the API's schema, which are not translated.
    help: str = ""
    metavar: str | None = None
    # Whether the command takes it by its place, and not by a flag.
    positional: bool = False
    # Its name in the API and as a flag, where that is not the dataclass field's.
    public_name: str = ""
    # Whether the form starts out with the value of the last job.
    remembered: bool = False
    # Whether few people need it, so that the form folds it away.
    rare: bool = False

    is_file: ClassVar[bool] = False

    def form_field(self, project: Project, default: Any, **shared: Any) -> forms.Field:
        """`shared` has the label and the help text. A required option's default is `MISSING`."""
        raise NotImplementedError

    def api_field(self, default: Any, **shared: Any) -> ApiField:
        raise NotImplementedError

    def argument(self, default: Any) -> dict[str, Any]:
        """The keywords for argparse's `add_argument` that are special to this type."""
        return {}

    def flag(self, name: str, default: Any) -> str:
        return f"--{name}"

    def from_argument(self, value: Any, stack: ExitStack) -> Any:
        """What argparse gave, as the dataclass holds it. `stack` is closed after the job."""
        return value


def api_default(default: Any) -> dict[str, Any]:
    if default is MISSING:
        return {}
    if default == ():
        return {"default": list}
    return {"default": default, "allow_null": default is None}


@dataclass(frozen=True)
class Switch(Option):
    """`--fast` if it is off by default, `--no-fetch` if on, and both flags if it is None."""

    def form_field(self, project: Project, default: Any, **shared: Any) -> forms.Field:
        return forms.BooleanField(required=False, initial=default, **shared)

    def api_field(self, default: Any, **shared: Any) -> ApiField:
        return serializers.BooleanField(**api_default(default), **shared)

    def argument(self, default: Any) -> dict[str, Any]:
        if default is None:
            return {"action": BooleanOptionalAction}
        return {"action": "store_false" if default else "store_true"}

    def flag(self, name: str, default: Any) -> str:
        return f"--no-{name}" if default else f"--{name}"


@dataclass(frozen=True)
class Count(Option):
    """A limit or a size: a whole number from 1, or None."""

    def form_field(self, project: Project, default: Any, **shared: Any) -> forms.Field:
        return ui_forms.CountField(**shared)

    def api_field(self, default: Any, **shared: Any) -> ApiField:
        return CountField(**shared)

    def argument(self, default: Any) -> dict[str, Any]:
        return {"type": positive, "metavar": "N"}


@dataclass(frozen=True, kw_only=True)
class Integer(Option):
    # Guides the browser only. The stage's `check` refuses a value at every entry point.
    minimum: int | None = None

    def form_field(self, project: Project, default: Any, **shared: Any) -> forms.Field:
        return forms.IntegerField(required=default is MISSING, min_value=self.minimum, **shared)

    def api_field(self, default: Any, **shared: Any) -> ApiField:
        return serializers.IntegerField(**api_default(default), **shared)

    def argument(self, default: Any) -> dict[str, Any]:
        return {"type": int, "metavar": "N"}


@dataclass(frozen=True, kw_only=True)
class Number(Option):
    # These guide the browser only. The stage's `check` refuses a value at every entry point.
    minimum: float | None = None
    maximum: float | None = None
    # Reads the command's argument.
    parse: Callable[[str], float] = float

    def form_field(self, project: Project, default: Any, **shared: Any) -> forms.Field:
        return forms.FloatField(
            required=default is not None,
            initial=None if default is MISSING else default,
            min_value=self.minimum,
            max_value=self.maximum,
            **shared,
        )

    def api_field(self, default: Any, **shared: Any) -> ApiField:
        return serializers.FloatField(**api_default(default), **shared)

    def argument(self, default: Any) -> dict[str, Any]:
        return {"type": self.parse}


@dataclass(frozen=True, kw_only=True)
class Text(Option):
    placeholder: str = ""

    def form_field(self, project: Project, default: Any, **shared: Any) -> forms.Field:
        field = forms.CharField(required=default is MISSING, **shared)
        if self.placeholder:
            field.widget.attrs["placeholder"] = self.placeholder
        return field

    def api_field(self, default: Any, **shared: Any) -> ApiField:
        return serializers.CharField(allow_blank=default == "", **api_default(default), **shared)


@dataclass(frozen=True, kw_only=True)
class Choice(Option):
    """One of a fixed list."""

    # The value and the label of each.
    choices: Iterable[tuple[str, StrOrPromise]]

    def form_field(self, project: Project, default: Any, **shared: Any) -> forms.Field:
        return forms.TypedChoiceField(
            choices=self.choices, required=default is MISSING, empty_value=None, **shared
        )

    def api_field(self, default: Any, **shared: Any) -> ApiField:
        if default in (None, ""):
            return serializers.ChoiceField(list(self.choices), required=False, **shared)
        return serializers.ChoiceField(list(self.choices), **api_default(default), **shared)

    def argument(self, default: Any) -> dict[str, Any]:
        return {"choices": [value for value, _label in self.choices]}


@dataclass(frozen=True)
class Choices(Choice):
    """Any of a fixed list. The flag can be repeated."""

    def form_field(self, project: Project, default: Any, **shared: Any) -> forms.Field:
        return _checkboxes(self.choices, required=default is MISSING, **shared)

    def api_field(self, default: Any, **shared: Any) -> ApiField:
        child = serializers.ChoiceField(list(self.choices))
        return serializers.ListField(child=child, **api_default(default), **shared)

    def argument(self, default: Any) -> dict[str, Any]:
        return {**super().argument(default), "action": "append"}


@dataclass(frozen=True, kw_only=True)
class Name(Option):
    """The name of something that a project has, such as a model or a release.

    The page offers the names. The API and the command take any text, for the stage's `check`.
    """

    offered: Callable[[Project], Iterable[str]]
    # The label of the empty name, if that is allowed.
    blank: StrOrPromise = ""

    def form_field(self, project: Project, default: Any, **shared: Any) -> forms.Field:
        choices: list[tuple[str, StrOrPromise]] = [(name, name) for name in self.offered(project)]
        if self.blank:
            choices.insert(0, ("", self.blank))
        return forms.ChoiceField(choices=choices, required=not self.blank, **shared)

    def api_field(self, default: Any, **shared: Any) -> ApiField:
        return serializers.CharField(allow_blank=bool(self.blank), **api_default(default), **shared)


@dataclass(frozen=True)
class Names(Name):
    """Several of them. The command takes them with commas between."""

    def form_field(self, project: Project, default: Any, **shared: Any) -> forms.Field:
        choices = [(name, name) for name in self.offered(project)]
        return _checkboxes(choices, required=default is MISSING, **shared)

    def api_field(self, default: Any, **shared: Any) -> ApiField:
        child = serializers.CharField()
        return serializers.ListField(child=child, **api_default(default), **shared)

    def argument(self, default: Any) -> dict[str, Any]:
        return {"type": split_names}


@dataclass(frozen=True)
class Lines(Option):
    """Several texts: one on each line of the form's field, or one for each use of the flag."""

    def form_field(self, project: Project, default: Any, **shared: Any) -> forms.Field:
        return _LinesField(required=default is MISSING, rows=2, **shared)

    def api_field(self, default: Any, **shared: Any) -> ApiField:
        child = serializers.CharField()
        return serializers.ListField(child=child, **api_default(default), **shared)

    def argument(self, default: Any) -> dict[str, Any]:
        return {"action": "append"}


class _LinesField(ui_forms.TextArea):
    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).split("\n") if line.strip()]


def _checkboxes(choices: Iterable[tuple[str, StrOrPromise]], **kwargs: Any) -> forms.Field:
    return forms.MultipleChoiceField(choices=choices, widget=forms.CheckboxSelectMultiple, **kwargs)


@dataclass(frozen=True)
class Declared:
    """One field of an options dataclass."""

    name: str
    option: Option
    default: Any

    @property
    def is_required(self) -> bool:
        return self.default is MISSING

    @property
    def public_name(self) -> str:
        return self.option.public_name or self.name


def declared_in(options_class: type) -> list[Declared]:
    """A class's own options come before those that it inherits."""
    hints = get_type_hints(options_class, include_extras=True)
    defaults = {field.name: field.default for field in dataclasses.fields(options_class)}
    found: dict[str, Declared] = {}
    for each_class in options_class.__mro__:
        for name in inspect.get_annotations(each_class):
            (option,) = hints[name].__metadata__
            found.setdefault(name, Declared(name, option, defaults[name]))
    return list(found.values())


def options_from(options_class: type[T], values: Mapping[str, Any]) -> T:
    """The options among the values of a form or a serializer. None stands for the default."""
    names = [each.name for each in declared_in(options_class)]
    return options_class(**{name: values[name] for name in names if values.get(name) is not None})


def options_form(options_class: type, project: Project, **kwargs: Any) -> ui_forms.FoldingForm:
    """`kwargs` are the form's, such as `data` and `initial`."""
    form = ui_forms.FoldingForm(**kwargs)
    for each in declared_in(options_class):
        option = each.option
        form.fields[each.name] = option.form_field(
            project, each.default, label=option.label, help_text=option.hint
        )
        if option.rare:
            form.folded[each.name] = each.default
    return form


def api_fields(options_class: type) -> dict[str, ApiField]:
    fields = {}
    for each in declared_in(options_class):
        shared = {}
        if each.option.help:
            shared["help_text"] = as_sentence(each.option.help)
        if each.public_name != each.name:
            shared["source"] = each.name
        fields[each.public_name] = each.option.api_field(each.default, **shared)
    return fields


def as_sentence(help_text: str) -> str:
    return f"{help_text[0].upper()}{help_text[1:]}."


def add_arguments(parser: ArgumentParser, options_class: type) -> None:
    for each in declared_in(options_class):
        option = each.option
        keywords = option.argument(each.default)
        if option.metavar:
            keywords["metavar"] = option.metavar
        keywords["help"] = _command_help(each)
        if option.positional:
            parser.add_argument(each.name, **keywords)
            continue
        # argparse cannot append to a tuple.
        if not each.is_required and each.default != ():
            keywords["default"] = each.default
        flag = option.flag(each.public_name.replace("_", "-"), each.default)
        parser.add_argument(flag, dest=each.name, required=each.is_required, **keywords)


def _command_help(each: Declared) -> str:
    text = each.option.help
    if type(each.default) in (str, int, float) and each.default != "":
        text += f" (default: {each.default})"
    # argparse reads a percent sign as a placeholder.
    return text.strip().replace("%", "%%")


def options_from_arguments(
    options_class: type[T], arguments: Mapping[str, Any], stack: ExitStack
) -> T:
    values = {}
    for each in declared_in(options_class):
        if arguments[each.name] is not None:
            values[each.name] = each.option.from_argument(arguments[each.name], stack)
    return options_class(**values)
