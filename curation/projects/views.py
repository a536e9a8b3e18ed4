from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from benchwright.access import require_admin, visible_projects
from benchwright.ui.pages import actor_of, posted, refusals_on
from curation.classify.actions import init_project
from curation.classify.taxonomy import BUILT_IN, parse_taxonomy
from curation.funnel import funnel_of


class ProjectForm(forms.Form):
    slug = forms.CharField(label=_("Short name"), help_text=_("Used in links and commands."))
    name = forms.CharField(label=_("Title"), required=False)
    taxonomy = forms.ChoiceField(
        label=_("Taxonomy"),
        choices=[("", _("None: use the log's own labels")), *((name, name) for name in BUILT_IN)],
        required=False,
    )
    file = forms.FileField(label=_("Or a taxonomy file, in JSON"), required=False)


def projects(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    if request.method == "POST":
        require_admin(actor)
    form = ProjectForm(**posted(request))
    if form.is_valid():
        fields = form.cleaned_data
        with refusals_on(form):
            file, taxonomy = fields["file"], fields["taxonomy"] or None
            if file:
                taxonomy = parse_taxonomy(file.read(), file.name)
            project = init_project(actor, fields["slug"], name=fields["name"], taxonomy=taxonomy)
            return redirect("overview", project.slug)
    rows = [(project, funnel_of(project)) for project in visible_projects(actor)]
    return render(request, "curation/projects.html", {"form": form, "rows": rows})
