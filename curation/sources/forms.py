from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from benchwright.models import Project
from benchwright.ui.forms import CountField
from curation.models import SourceKind
from curation.sources.uploads import Upload, from_request


class _FilesInput(forms.FileInput):
    allow_multiple_selected = True


class _UploadsField(forms.FileField):
    widget = _FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Upload]:
        clean_one = super().clean
        return from_request([clean_one(file) for file in data or [None]])


class _FilesForm(forms.Form):
    # An empty file is refused by the reader, in the same words at every door.
    uploads = _UploadsField(
        label=_("Files"), help_text=_("JSONL, JSON or CSV."), allow_empty_file=True
    )
    encoding = forms.CharField(
        label=_("Encoding"), required=False, help_text=_("Detected if left empty (--encoding).")
    )


class LogForm(_FilesForm):
    column = forms.CharField(
        label=_("Question column"),
        required=False,
        help_text=_("Detected if left empty (--column)."),
    )
    limit = CountField(label=_("Read only the first rows"), help_text=_("All if left empty."))

    field_order = ["uploads", "column", "encoding", "limit"]


class RecordForm(_FilesForm):
    source = forms.ChoiceField(label=_("The log that the ids are from"), required=False)

    def __init__(self, project: Project, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        names = set(project.sources.filter(kind=SourceKind.QUERIES).values_list("name", flat=True))
        field = self.fields["source"]
        assert isinstance(field, forms.ChoiceField)
        field.choices = [("", _("Any")), *((name, name) for name in sorted(names))]
