from dataclasses import dataclass
from typing import Annotated, Any

from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from rich.cells import cell_len, set_cell_size

from benchwright.access import Actor
from benchwright.errors import Refused
from benchwright.models import Project
from benchwright.stages.base import BaseStage, Page
from benchwright.stages.options import Count
from benchwright.ui.navigation import Section, Tab
from curation.topics import layout
from curation.topics.actions import Summary, summarise
from curation.topics.job import KIND

# Of the map's text, in its own units.
_LINE_HEIGHT = 15
_CELL_WIDTH = 6.6


@dataclass(frozen=True, kw_only=True)
class FindTopicsOptions:
    count: Annotated[
        int | None,
        Count(_("Number of topics"), help="by default, it grows with the number of queries"),
    ] = None


class TopicsStage(BaseStage[FindTopicsOptions]):
    job = KIND
    help = "Cluster the kept queries afresh."
    options_class = FindTopicsOptions
    page = Page("topics/", "topics", "curation/topics.html")
    tab = Tab(40, Section.CLEAN_UP, _("Topics"), "topics")

    def check(self, project: Project, options: FindTopicsOptions) -> None:
        if options.count is not None and not 1 <= options.count <= layout.MAX_TOPICS:
            message = gettext("A map has from 1 to %(most)d topics.")
            raise Refused(message % {"most": layout.MAX_TOPICS})

    def form(self, request: HttpRequest, project: Project) -> forms.Form:
        form = super().form(request, project)
        form.fields["count"].widget.attrs["max"] = layout.MAX_TOPICS
        return form

    def page_context(self, request: HttpRequest, actor: Actor, project: Project) -> dict[str, Any]:
        summaries = summarise(project)
        radii = layout.radii([summary.size for summary in summaries])
        return {
            "summaries": summaries,
            "bubbles": list(map(_bubble, summaries, radii)),
            "frame": f"0 0 {layout.WIDTH} {layout.HEIGHT}",
            "unplaced": project.queries.kept().count() - sum(each.kept for each in summaries),
        }


def _bubble(summary: Summary, radius: float) -> dict[str, Any]:
    """Lengths are text, so that no locale writes them with a comma."""
    topic = summary.topic
    cells = int(1.75 * radius / _CELL_WIDTH)
    shown = 3 if radius > 44 else 2
    words = [_shortened(word, cells) for word in topic.keywords[:shown] or [topic.name]]
    lines = [*words, f"{summary.kept:,}"]
    return {
        "summary": summary,
        "at": f"{topic.x * layout.WIDTH:.0f} {topic.y * layout.HEIGHT:.0f}",
        "radius": f"{radius:.0f}",
        "lines": [
            (line, f"{(at - (len(lines) - 1) / 2) * _LINE_HEIGHT:.0f}")
            for at, line in enumerate(lines)
        ],
    }


def _shortened(word: str, cells: int) -> str:
    return word if cell_len(word) <= cells else f"{set_cell_size(word, cells - 1)}…"
