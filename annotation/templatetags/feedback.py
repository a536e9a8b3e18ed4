from django import template
from django.http import HttpRequest

from annotation.tasks.feedback import Feedback, feedback_for
from benchwright.models import Project
from benchwright.ui.pages import actor_of

register = template.Library()


@register.simple_tag
def own_feedback(request: HttpRequest, project: Project) -> Feedback:
    return feedback_for(actor_of(request), project)
