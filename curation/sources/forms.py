from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from benchwright.models import Project
from benchwright.ui.forms import KIND_CHOICES, CountField, TextArea
from curation.models import SourceKind
from curation.sources.uploads import Upload, from_request


class _FilesInput(forms.FileInput):
    allow_multiple_selected = True


class _UploadsField(forms.FileField):
    widget = _FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Upload]:
        clean_one = super().clean
        return from_request([clean_one(file) for file in data or [None]])


class UploadForm(forms.Form):
    # An empty file is refused by the reader, in the same words at every door.
    uploads = _UploadsField(
        label=_("Files"),
        help_text=_("JSONL, JSON, CSV, TSV, xlsx, Parquet or plain text, gzipped or not."),
        allow_empty_file=True,
    )


class EncodingForm(forms.Form):
    encoding = forms.CharField(
        label=_("Encoding"),
        required=False,
        widget=forms.Select(
            choices=[
                ("", _("Detected")),
                ("utf-8", "UTF-8"),
                ("gb18030", "GB18030, GBK"),
                ("cp950", "Big5"),
                ("cp1252", "Windows-1252"),
                ("utf-16-le", "UTF-16 LE"),
                ("utf-16-be", "UTF-16 BE"),
            ]
        ),
    )


class KindForm(forms.Form):
    kind = forms.ChoiceField(
        label=_("Kind of item"), required=False, choices=[("", _("Detected")), *KIND_CHOICES]
    )


class _MappingsField(TextArea):
    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).split("\n") if line.strip()]


class ReadingForm(KindForm, EncodingForm):
    map = _MappingsField(
        label=_("Other columns"),
        required=False,
        rows=2,
        help_text=_(
            "One field on each line, such as options=A,B,C,D or question=passage,question. "
            "The kinds have the fields options, accepted, tolerance, language, tests and setup."
        ),
    )
    limit = CountField(label=_("Read only the first rows"), help_text=_("All if left empty."))
    all_turns = forms.BooleanField(
        label=_("Take each user turn of a chat, not just the first"), required=False
    )
    no_header = forms.BooleanField(label=_("The table has no header"), required=False)
    plain = forms.BooleanField(label=_("Each line is a question"), required=False)


class LogForm(ReadingForm, UploadForm):
    column = forms.CharField(
        label=_("Question column"), required=False, help_text=_("Detected if left empty.")
    )

    field_order = ["uploads", "column"]


class RecordForm(EncodingForm, UploadForm):
    source = forms.ChoiceField(label=_("The log that the ids are from"), required=False)
    release = forms.CharField(label=_("Or the version that they are from"), required=False)
    model = forms.CharField(label=_("The model, if the file names none"), required=False)
    rater = forms.CharField(label=_("The rater, if the file names none"), required=False)

    def __init__(self, project: Project, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        names = set(project.sources.filter(kind=SourceKind.QUERIES).values_list("name", flat=True))
        field = self.fields["source"]
        assert isinstance(field, forms.ChoiceField)
        field.choices = [("", _("Any")), *((name, name) for name in sorted(names))]
