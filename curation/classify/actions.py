from typing import Any

from django.db import transaction

from benchwright.access import Actor
from benchwright.database.locks import lock_site
from benchwright.models import Project
from benchwright.projects.actions import create_project
from curation.classify.taxonomy import built_in_taxonomy, store_taxonomy
from curation.inference.prompts import suit_rubric_to_taxonomy


@transaction.atomic
def init_project(actor: Actor, slug: str, *, name: str = "", taxonomy: Any = None) -> Project:
    """Create a project. `taxonomy` is a built-in one's name, or the parsed JSON of one."""
    lock_site()
    project = create_project(actor, slug, name)
    if isinstance(taxonomy, str):
        taxonomy = built_in_taxonomy(taxonomy)
    if taxonomy is not None:
        store_taxonomy(project, taxonomy)
        suit_rubric_to_taxonomy(actor, project)
    return project
