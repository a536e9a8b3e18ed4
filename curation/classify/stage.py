from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor
from benchwright.models import JobState, Project
from benchwright.stages.base import BaseStage, Page
from benchwright.ui.navigation import Count, Section, Tab
from curation.classify.job import KIND, MIN_TESTED
from curation.classify.mapping import labels_outside
from curation.queries.categories import count_categories


@dataclass(frozen=True, kw_only=True)
class ClassifyOptions:
    pass


class ClassifyStage(BaseStage[ClassifyOptions]):
    job = KIND
    help = "Give unlabelled queries a category."
    api_help = "The job's result has the cross-validated accuracy."
    options_class = ClassifyOptions
    api_path = "classify/"
    page = Page("classify/", "classify", "curation/classify.html")
    tab = Tab(
        30,
        Section.CLEAN_UP,
        _("Classify"),
        "classify",
        Count(
            _("Uncategorised"),
            lambda project, _actor: project.tallies.kept().filter(category="").total(),
        ),
    )

    def page_context(self, request: HttpRequest, actor: Actor, project: Project) -> dict[str, Any]:
        tallies = count_categories(project)
        result = last_result(project)
        scores = result.get("categories", {})
        return {
            "uncategorised": project.tallies.kept().filter(category="").total(),
            "tallies": [(tally, scores.get(tally.name)) for tally in tallies],
            "most": max((tally.kept for tally in tallies), default=0),
            "result": result,
            "labels_outside": len(labels_outside(project)),
            "needed": MIN_TESTED,
        }


def last_result(project: Project) -> dict[str, Any]:
    job = project.jobs.filter(stage=KIND.name, state=JobState.DONE).first()
    return dict(job.result) if job else {}
