"""Jobs, for templates."""

from django import template

from benchwright.jobs import registry
from benchwright.models import Job, Project

register = template.Library()
register.filter("describe", registry.describe)


@register.filter
def stage_label(job: Job) -> str:
    return str(registry.JOB_KINDS[job.stage].label)


@register.simple_tag
def latest_job(project: Project, stage: str) -> Job | None:
    return project.jobs.filter(stage=stage).first()
