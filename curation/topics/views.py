from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _
from rich.cells import cell_len, set_cell_size

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.ui.forms import CountField
from benchwright.ui.pages import cleaned, paginate, posted, project_page, refusals_on
from curation.classify.forms import LabelForm
from curation.classify.labelling import learn_when_due
from curation.topics import actions, layout
from curation.topics.summary import Summary, summarise, summary_of

# Of the map's text, in its own units.
_LINE_HEIGHT, _CELL_WIDTH = 15, 6.6


class TopicsForm(forms.Form):
    count = CountField()


@project_page()
def topics_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    if request.method == "POST":
        actions.find_topics(actor, project, **cleaned(TopicsForm(request.POST)))
        return redirect("topics", project.slug)
    summaries = summarise(project)
    radii = layout.radii([summary.size for summary in summaries])
    context = {
        "summaries": summaries,
        "bubbles": list(map(_bubble, summaries, radii)),
        "frame": f"0 0 {layout.WIDTH} {layout.HEIGHT}",
        "most": layout.MAX_TOPICS,
        "unplaced": project.queries.kept().count() - sum(summary.kept for summary in summaries),
    }
    return TemplateResponse(request, "curation/topics.html", context)


@project_page()
def topic_page(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    topic, form = actions.find_topic(project, id), LabelForm(project, **posted(request))
    said = ""
    if "drop" in request.POST:
        said = _("Queries dropped: %(count)d.") % {"count": actions.drop_topic(actor, topic)}
    elif "restore" in request.POST:
        said = _("Queries restored: %(count)d.") % {"count": actions.restore_topic(actor, topic)}
    elif form.is_valid():
        with refusals_on(form):
            done = actions.label_topic(actor, topic, **form.cleaned_data)
            said = _("Labelled: %(labelled)d. Left as people had them: %(left_alone)d.") % vars(
                done
            )
            learn_when_due(actor, project)
    if said:
        messages.success(request, said)
        return redirect("topic", project.slug, id)
    context = {
        "summary": summary_of(topic),
        "form": form,
        "droppable": actions.droppable(topic).count(),
        "dropped": actions.dropped_with(topic).count(),
        "page": paginate(request, actions.queries_in(topic).select_related("revision")),
    }
    return TemplateResponse(request, "curation/topic.html", context)


def _bubble(summary: Summary, radius: float) -> dict[str, Any]:
    """Lengths are text, so that no locale writes them with a comma."""
    topic, cells = summary.topic, int(1.75 * radius / _CELL_WIDTH)
    words = topic.keywords[: 3 if radius > 44 else 2] or [topic.name]
    words = [w if cell_len(w) <= cells else f"{set_cell_size(w, cells - 1)}…" for w in words]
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
