"""The steps that take a new project from its first log to its first tasks."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from django import forms
from django.db import transaction
from django.db.models import Sum
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor, audit, require
from benchwright.database.locks import lock_project
from benchwright.models import Project, Role, User
from benchwright.stages.options import options_form
from benchwright.ui.forms import FoldingForm
from curation.built_in_taxonomies import GENERAL
from curation.classify.editing import load_taxonomy
from curation.classify.mapping import labels_outside
from curation.classify.taxonomy import BUILT_IN_CHOICES
from curation.difficulty.panel import available_models
from curation.difficulty.stage import DifficultyOptions, DifficultyStage
from curation.funnel import Funnel
from curation.models import DifficultyRun, Purpose, Stage

SAMPLE_SIZE = 20
_OWN_LABELS = "own"
_TITLES = {
    "log": _("Upload a log"),
    "taxonomy": _("Choose the categories"),
    "models": _("Add models"),
    "sample": _("Try a sample, and see its cost"),
    "run": _("Run the whole log"),
}


@dataclass(frozen=True)
class GuideStep:
    name: str
    title: Any
    is_done: bool
    is_open: bool


class TaxonomyForm(forms.Form):
    taxonomy = forms.ChoiceField(
        label=_("Taxonomy"),
        choices=[
            *BUILT_IN_CHOICES,
            (_OWN_LABELS, _("None: use the log's own labels")),
        ],
        initial=GENERAL,
        widget=forms.RadioSelect,
    )


def is_guided(project: Project) -> bool:
    return not (project.archived_at or project.tasks.exists() or project.releases.exists())


@transaction.atomic
def choose_taxonomy(actor: Actor, project: Project, taxonomy: str) -> None:
    lock_project(project)
    require(actor, project, Role.CURATOR)
    if taxonomy == _OWN_LABELS:
        Project.objects.filter(pk=project.pk).update(keeps_own_labels=True)
        audit(actor, project, "taxonomy.decline")
    else:
        load_taxonomy(actor, project, taxonomy)


class Guide:
    """What is done follows from the project, so it may as well be done on other pages."""

    def __init__(self, project: Project, funnel: Funnel, *, again: bool = False) -> None:
        """`again` opens the sample's step although one was tried."""
        self.project = project
        self.funnel = funnel
        self._again = again

    @cached_property
    def steps(self) -> list[GuideStep]:
        has_categories = self.project.keeps_own_labels or self.project.categories.exists()
        done = {
            "log": self.funnel.added > 0,
            "taxonomy": has_categories or self.last_run is not None,
            "models": bool(self.models),
            "sample": self.last_run is not None and not self._again,
            "run": False,
        }
        current = next(name for name, is_done in done.items() if not is_done)
        return [
            GuideStep(name, title, done[name], name == current) for name, title in _TITLES.items()
        ]

    @property
    def current(self) -> str:
        return next(step.name for step in self.steps if step.is_open)

    @cached_property
    def models(self) -> list[str]:
        return available_models(self.project)

    @cached_property
    def last_run(self) -> DifficultyRun | None:
        return self.project.difficulty_runs.filter(created_at__gte=self._started_at).first()

    @cached_property
    def _started_at(self) -> datetime:
        """What was scored and spent before this was for a log whose import has been undone."""
        first_log = self.project.sources.filter(undone_at=None).last()
        return first_log.created_at if first_log else self.project.created_at

    @property
    def has_labels_to_map(self) -> bool:
        """A curator who has gone on to the sample has chosen to keep them."""
        return self.last_run is None and bool(labels_outside(self.project))

    @property
    def administrators(self) -> list[User]:
        return list(User.objects.filter(is_superuser=True, is_active=True)[:5])

    @property
    def unscored(self) -> int:
        stages = self.funnel.kept_by_stage
        return stages[Stage.INGESTED] + stages[Stage.UNSCORED]

    @cached_property
    def spent(self) -> float | None:
        """On scoring so far. None if the models have no prices."""
        replies = self.project.answers.filter(
            purpose__in=[Purpose.ANSWER, Purpose.JUDGE], created_at__gte=self._started_at
        )
        cost: float | None = replies.aggregate(cost=Sum("cost"))["cost"]
        return cost

    def panel_form(self, initial: dict[str, Any], **data: Any) -> FoldingForm:
        """The options of `difficulty`, for the sample or for the whole run."""
        if len(self.models) <= 3:
            initial = {"models": self.models, **initial}
        initial = {**initial, "sample": SAMPLE_SIZE}
        form = options_form(DifficultyOptions, self.project, initial=initial, **data)
        form.order_fields(DifficultyStage.field_order)
        del form.fields["source"], form.folded["source"]
        if self.current == "sample":
            form.fields["sample"].required = True
            form.fields["sample"].help_text = ""
        else:
            del form.fields["sample"]
            del form.folded["budget"]
        return form
