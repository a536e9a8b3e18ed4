from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.ui.pages import project_page
from curation.erasure.actions import erase_query, plan_erasure, purge_originals
from curation.erasure.erasers import OWNED
from curation.queries.actions import find_query


@project_page()
def purge(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    if request.method != "POST":
        return TemplateResponse(request, "curation/purge.html")
    count = purge_originals(actor, project)
    messages.success(request, _("Originals deleted: %(count)d.") % {"count": count})
    return redirect("privacy", project.slug)


@never_cache
@project_page()
def erase(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    query = find_query(project, id)
    if request.method == "POST":
        _tell_of_erasure(request, erase_query(actor, query))
        return redirect("query", project.slug, id)
    plan = plan_erasure(actor, query)
    context = {
        "query": query,
        "plan": plan,
        "copies": [each for each in plan.ids if each != query.pk],
        "owned": [(OWNED[name], count) for name, count in plan.owned.items() if count],
        "searching": "search" in request.GET,
    }
    template = "erase_quotes" if "HX-Request" in request.headers else "erase"
    return TemplateResponse(request, f"curation/{template}.html", context)


def _tell_of_erasure(request: HttpRequest, report: dict[str, Any]) -> None:
    done = _("Queries erased: %(queries)d. Other texts that lost its words: %(quotes)d.")
    counts = {"queries": len(report["queries"]), "quotes": len(report["quotes"])}
    messages.success(request, done % counts)
    for version in report["withdrawn"]:
        messages.warning(request, _("Version %(version)s is withdrawn.") % {"version": version})
    if report["sharing"]:
        stays = _(
            "Some of its personal data stays, since other queries have it too. "
            "Erase them as well if they are the same person's."
        )
        messages.warning(request, f"{stays} {', '.join(f'#{id}' for id in report['sharing'])}")
