from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor
from benchwright.models import Project
from benchwright.ui.pages import paginate, posted, project_page, refusals_on
from curation.classify.forms import LabelForm
from curation.classify.labelling import learn_when_due
from curation.topics import actions
from curation.topics.actions import summary_of


@project_page()
def topic_page(request: HttpRequest, actor: Actor, project: Project, id: int) -> HttpResponse:
    topic = actions.find_topic(project, id)
    form = LabelForm(project, **posted(request))
    message = ""
    if "drop" in request.POST:
        message = _("Queries dropped: %(count)d.") % {"count": actions.drop_topic(actor, topic)}
    elif "restore" in request.POST:
        message = _("Queries restored: %(count)d.") % {"count": actions.restore_topic(actor, topic)}
    elif form.is_valid():
        with refusals_on(form):
            done = actions.label_topic(actor, topic, **form.cleaned_data)
            template = _("Labelled: %(labelled)d. Left as people had them: %(left_alone)d.")
            message = template % vars(done)
            learn_when_due(actor, project)
    if message:
        messages.success(request, message)
        return redirect("topic", project.slug, id)
    context = {
        "summary": summary_of(topic),
        "form": form,
        "droppable": actions.droppable(topic).count(),
        "dropped": actions.dropped_with(topic).count(),
        "page": paginate(request, actions.queries_in(topic).select_related("revision")),
    }
    return TemplateResponse(request, "curation/topic.html", context)
