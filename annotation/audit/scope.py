from collections.abc import Mapping
from typing import Any

from benchwright.models import Project
from curation.models import Stage
from curation.models.queries import QueryQuerySet


def in_scope(project: Project, options: Mapping[str, Any]) -> QueryQuerySet:
    """The kept queries that have a reference; with `after`, those submitted since that revision."""
    queries = project.queries.kept().exclude(revision__reference_origin="")
    if "after" in options:
        return queries.filter(stage=Stage.VERIFY, touched=True, revision__gt=options["after"])
    return queries
