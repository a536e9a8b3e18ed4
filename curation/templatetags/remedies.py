from django import template

from curation.inference.remedies import remedies_for

register = template.Library()
register.simple_tag(remedies_for)
