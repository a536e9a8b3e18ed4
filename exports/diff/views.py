from typing import Any, NamedTuple

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext_lazy as _

from annotation.revisions.history import differences
from benchwright.access import Actor
from benchwright.models import Project
from benchwright.text import storable
from benchwright.ui.pages import project_page
from exports.diff.api import diff_releases, summary_of
from exports.diff.comparing import Diff
from exports.releases.lineage import find_release

# What matters most comes first. Each has a label, and what it means.
_CHANGE_LABELS = {
    "wording": (
        _("Wording"),
        _("The question, the reference or a criterion says something else, or may."),
    ),
    "added": (_("Added"), ""),
    "removed": (_("Removed"), ""),
    "category": (_("Category"), ""),
    "split": (_("Split"), ""),
    "evidence": (_("Evidence"), _("The quotes or their URLs differ.")),
    "formatting": (_("Formatting"), _("Only spacing, and the width or style of punctuation.")),
    "rescore": (_("To score again"), _("Added, reworded, or in another category.")),
}
_PAGE_SIZE = 20


class ChangeCount(NamedTuple):
    kind: str
    label: Any
    items: int


def change_counts(diff: Diff) -> list[ChangeCount]:
    """Of the kinds of change that occur."""
    counts = [
        ChangeCount(kind, label, len(diff.of_kind(kind)))
        for kind, (label, _meaning) in _CHANGE_LABELS.items()
    ]
    return [count for count in counts if count.items]


@project_page()
def release_diff(
    request: HttpRequest, actor: Actor, project: Project, version: str, new: str
) -> HttpResponse:
    if "old" in request.GET:
        chosen = (
            find_release(project, storable(request.GET.get(key, ""))) for key in ("old", "new")
        )
        return redirect("diff", project.slug, *(release.version for release in chosen))
    diff = diff_releases(find_release(project, version), find_release(project, new))
    if "notes" in request.GET:
        notes = summary_of(diff, version, new)["notes"]
        name = content_disposition_header(True, f"{project.slug}-{new}-notes.md") or ""
        return HttpResponse(
            notes, "text/markdown; charset=utf-8", headers={"Content-Disposition": name}
        )
    versions = project.releases.values_list("version", flat=True)
    return diff_page(request, diff, old=version, new=new, versions=versions)


def diff_page(request: HttpRequest, diff: Diff, **context: Any) -> HttpResponse:
    counts = change_counts(diff)
    kind = request.GET.get("kind", "")
    if kind not in _CHANGE_LABELS:
        kind = counts[0].kind if counts else "wording"
    _label, meaning = _CHANGE_LABELS[kind]
    page = Paginator(diff.of_kind(kind), _PAGE_SIZE).get_page(request.GET.get("page"))
    # A removed item is shown whole, as an added one is.
    rows = [(each, differences(each.old if each.new else None, each.item)) for each in page]
    context.update(change_counts=counts, kind=kind, meaning=meaning, header=diff.header)
    return TemplateResponse(request, "exports/diff.html", {**context, "page": page, "rows": rows})
