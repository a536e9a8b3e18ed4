"""The options of whatever reads files."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import MISSING, dataclass
from typing import Annotated, Any

from django import forms
from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from benchwright.models import Project
from benchwright.stages.options import ApiField, Option, Text, api_default
from curation.sources.uploads import Upload, from_paths, from_request


class _FilesInput(forms.FileInput):
    allow_multiple_selected = True


class _UploadsField(forms.FileField):
    widget = _FilesInput

    def __init__(self, required: bool = True) -> None:
        super().__init__(
            label=_("Files"),
            help_text=_("JSONL, JSON, CSV, TSV, xlsx, Parquet or plain text, gzipped or not."),
            required=required,
            # An empty file is refused by the reader, in the same words at every entry point.
            allow_empty_file=True,
        )

    def clean(self, data: Any, initial: Any = None) -> list[Upload]:
        clean_one = super().clean
        files = [clean_one(file) for file in data or [None]]
        return from_request([file for file in files if file is not None])


class _EncodingField(forms.CharField):
    def __init__(self) -> None:
        choices = [
            ("", _("Detected")),
            ("utf-8", "UTF-8"),
            ("gb18030", "GB18030, GBK"),
            ("cp950", "Big5"),
            ("cp1252", "Windows-1252"),
            ("utf-16-le", "UTF-16 LE"),
            ("utf-16-be", "UTF-16 BE"),
        ]
        super().__init__(label=_("Encoding"), required=False, widget=forms.Select(choices=choices))


class _UploadsApiField(serializers.ListField):
    child = serializers.FileField(allow_empty_file=True)

    def to_internal_value(self, data: Any) -> list[Upload]:
        return from_request(super().to_internal_value(data))


@dataclass(frozen=True, kw_only=True)
class Files(Option):
    """Uploaded on the page and in the API, and named by their paths in a command."""

    is_file = True

    def form_field(self, project: Project, default: Any, **shared: Any) -> forms.Field:
        return _UploadsField(required=default is MISSING)

    def api_field(self, default: Any, **shared: Any) -> ApiField:
        return _UploadsApiField(**api_default(default), **shared)

    def argument(self, default: Any) -> dict[str, Any]:
        if self.positional:
            return {"nargs": "+", "metavar": "FILE"}
        return {"action": "append", "metavar": "FILE"}

    def from_argument(self, value: Any, stack: ExitStack) -> list[Upload]:
        return stack.enter_context(from_paths(value))


@dataclass(frozen=True, kw_only=True)
class Encoding(Text):
    help: str = "detected by default"
    metavar: str = "E"

    def form_field(self, project: Project, default: Any, **shared: Any) -> forms.Field:
        return _EncodingField()


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    uploads: Annotated[
        Sequence[Upload],
        Files(
            help="in any supported format; to a command, - is stdin",
            public_name="files",
            positional=True,
        ),
    ]
    encoding: Annotated[str, Encoding(rare=True)] = ""


# The same options, for the forms and serializers of actions that are not stages.


class UploadForm(forms.Form):
    uploads = _UploadsField()


class EncodingForm(forms.Form):
    encoding = _EncodingField()


class UploadsSerializer(serializers.Serializer[None]):
    files = _UploadsApiField(source="uploads")


class FilesSerializer(UploadsSerializer):
    encoding = serializers.CharField(default="", allow_blank=True)
