from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from benchwright.access import Actor
from benchwright.diffing import mark_differences
from benchwright.models import Project
from benchwright.stages.options import options_form, options_from
from benchwright.ui.pages import (
    cleaned,
    go_back,
    paginate,
    posted,
    project_page,
    refusals_on,
    ticked_ids,
)
from curation.dedup import actions, clusters
from curation.dedup.overlaps import open_overlaps
from curation.dedup.stage import DedupOptions, DedupStage, OverlapOptions
from curation.log_templates.stored import templates_of
from curation.models import Decision, Drop
from curation.queries.actions import find_query


class DecisionForm(forms.Form):
    decision = forms.TypedChoiceField(choices=Decision.choices, coerce=Decision)


@require_POST
@project_page()
def decide(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    pair = get_object_or_404(project.pairs, pk=id)
    actions.decide_pair(actor, pair, **cleaned(DecisionForm(request.POST)))
    return go_back(request)


@require_POST
@project_page()
def reopen(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    actions.reopen_pair(actor, get_object_or_404(project.pairs, pk=id))
    return go_back(request)


@project_page()
def clusters_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    context = {"page": paginate(request, clusters.clusters_of(project))}
    return TemplateResponse(request, "curation/clusters.html", context)


@project_page()
def cluster_page(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    query = find_query(project, id)
    if request.method == "POST":
        if chosen := ticked_ids(request, "lead", required=False):
            head = clusters.make_representative(actor, find_query(project, chosen[0]))
            messages.success(request, _("This query now stands for the cluster."))
        else:
            head = clusters.split_cluster(actor, project, ticked_ids(request))
            message = _("Split off; query %(id)d stands for them. No rerun merges them back.")
            messages.success(request, message % {"id": head.pk})
            head = query
        return redirect("cluster", project.slug, head.pk)
    head = query.duplicate_of or query
    # Paraphrases first: they are what may be wrong.
    page = paginate(request, clusters.members_of(head).order_by("-dropped", "pk"))
    in_force = Drop.objects.filter(query__in=list(page), undone_at=None)
    drops = {drop.query_id: drop for drop in in_force}
    members = []
    user_words = templates_of(project).user_words
    for member in page:
        texts = (user_words(each.current.question) for each in (head, member))
        _head_spans, spans = mark_differences(*texts)
        members.append((member, drops.get(member.pk), spans))
    context = {"head": head, "page": page, "members": members}
    return TemplateResponse(request, "curation/cluster.html", context)


@project_page()
def overlaps_page(request: HttpRequest, actor: Actor, project: Project) -> HttpResponse:
    form = options_form(OverlapOptions, project, **posted(request))
    form.fields["uploads"].required = True
    if form.is_valid():
        with refusals_on(form):
            DedupStage().start(actor, project, options_from(DedupOptions, form.cleaned_data))
            return redirect("overlaps", project.slug)
    page = paginate(request, open_overlaps(project))
    rows = []
    user_words = templates_of(project).user_words
    for overlap in page:
        question = user_words(overlap.finding.query.current.question)
        own, outside = mark_differences(question, overlap.text)
        rows.append((overlap, own, outside))
    context = {"form": form, "page": page, "overlaps": rows}
    return TemplateResponse(request, "curation/overlaps.html", context)
