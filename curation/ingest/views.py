"""Uploading a log, and looking at what was detected before it is imported."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import messages
from django.core import signing
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor
from benchwright.errors import Refused
from benchwright.models import Project
from benchwright.stages.options import options_form, options_from
from benchwright.ui.forms import FoldingForm
from benchwright.ui.pages import paginate, posted, project_page, refusals_on
from curation.ingest.constant_labels import logs_with_one_label
from curation.ingest.options import IngestOptions
from curation.ingest.stage import IngestStage, preview_file
from curation.models import Reason, SourceKind
from curation.sources.options import UploadForm
from curation.sources.uploads import Upload, discard, from_storage, is_held, store

# The page must answer at once. In a longer log, only the import finds that there is one label.
_SCANNED_ROWS = 50_000
# Column names are prefixed in the form, as any text can be one.
_COLUMN = "="
_NONE = "none"
_LABELS = {
    "question": _("Question"),
    "id": _("Id in the file"),
    "category": _("Category"),
    "subcategory": _("Subcategory"),
    "reference": _("Reference answer"),
    "criteria": _("Criteria"),
    "evidences": _("Evidence"),
}


class MappingForm(FoldingForm):
    """The options of `ingest` for files that are already held, with a menu for each main field."""

    def __init__(self, project: Project, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        options = options_form(IngestOptions, project)
        self.fields.update(options.fields)
        self.folded = options.folded
        for name in ("uploads", "column", "all_turns"):
            del self.fields[name]
        for field, label in _LABELS.items():
            self.fields[field] = forms.CharField(
                label=label, required=False, strip=False, widget=forms.Select
            )
        self.order_fields([*_LABELS, *IngestStage.field_order])

    def options(self, uploads: Sequence[Upload]) -> IngestOptions:
        values = dict(getattr(self, "cleaned_data", {}))
        chosen = {field: values.pop(field, "") for field in _LABELS}
        typed = values.get("map", [])
        values["map"] = []
        for field, column in chosen.items():
            if column and not any(entry.startswith(f"{field}=") for entry in typed):
                name = "" if column == _NONE else column.removeprefix(_COLUMN)
                values["map"].append(f"{field}={name}")
        values["map"] += typed
        return options_from(IngestOptions, {**values, "uploads": uploads})

    def offer(self, names: Sequence[str], detected: dict[str, str]) -> None:
        for field in _LABELS:
            found = "" if self[field].value() else detected.get(field, "—")
            choices = [("", f"{_('Detected')}: {found}" if found else str(_("Detected")))]
            if field != "question":
                choices.append((_NONE, str(_("No column"))))
            choices += [(_COLUMN + name, name[:60]) for name in names]
            self.fields[field].widget.choices = choices


@project_page()
def ingest_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    form = UploadForm(**posted(request))
    if form.is_valid():
        with refusals_on(form):
            files = [store(project, upload) for upload in form.cleaned_data["uploads"]]
            token = signing.dumps(files, salt=f"preview {project.pk}", compress=True)
            return redirect("preview", project.slug, token)
    page = paginate(request, project.sources.filter(kind=SourceKind.QUERIES))
    job = project.jobs.filter(stage__in=["ingest", "undo"]).first()
    return TemplateResponse(
        request, "curation/ingest.html", {"form": form, "page": page, "job": job}
    )


@project_page()
def preview(request: HttpRequest, actor: Actor, project: Project, token: str) -> HttpResponse:
    try:
        files = signing.loads(token, salt=f"preview {project.pk}")
    except signing.BadSignature:
        raise Http404 from None
    if "discard" in request.POST:
        discard(project, files)
        return redirect("ingest", project.slug)
    if not is_held(files):
        # The Back button leads here after an import.
        messages.info(request, _("That upload was imported or discarded, or has expired."))
        return redirect("ingest", project.slug)
    form = MappingForm(project, **posted(request))
    with from_storage(files) as uploads:
        if form.is_valid() and "import" in request.POST:
            with refusals_on(form):
                is_first_log = not project.queries.exists()
                IngestStage().start(actor, project, form.options(uploads))
                # The front page guides a new project through the next steps.
                return redirect("overview" if is_first_log else "ingest", project.slug)
        options = form.options(uploads)
        with_one_label = _logs_with_one_label(project, options)
        previews = [_file_preview(project, upload, options, with_one_label) for upload in uploads]
    names = {name: None for each in previews for name in each["available_columns"]}
    form.offer(list(names), previews[0].get("columns", {}))
    context = {
        "form": form,
        "files": previews,
        "usable": not any("error" in each for each in previews),
    }
    return TemplateResponse(request, "curation/preview.html", context)


def _logs_with_one_label(project: Project, options: IngestOptions) -> list[str]:
    try:
        return logs_with_one_label(project, options.uploads, options.for_reader(), _SCANNED_ROWS)
    except Refused:
        # The file's own preview shows why.
        return []


def _file_preview(
    project: Project, upload: Upload, options: IngestOptions, with_one_label: Sequence[str]
) -> dict[str, Any]:
    try:
        found: dict[str, Any] = dict(preview_file(project, upload, options, with_one_label))
    except Refused as refusal:
        names = refusal.result.get("available_columns", [])
        return {"name": upload.name, "error": str(refusal), "available_columns": names}
    for row in found["rows"]:
        row["dropped"] = Reason(row["dropped"]).label if row.get("dropped") else ""
    return found
