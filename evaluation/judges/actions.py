from typing import Any

from django.utils.translation import gettext as _

from benchwright.access import Actor, require
from benchwright.errors import Conflict, Refused
from benchwright.jobs.actions import start_job
from benchwright.judging.raters import HUMAN, is_reserved
from benchwright.models import Job, LanguageModel, Project, Role
from curation.asking.options import ASKING_OPTIONS, asking_options
from curation.judges.choosing import require_judge, working_judges
from evaluation.agreement.marks import raters_of, require_rater
from evaluation.judges.scoring import Trial
from evaluation.judges.training import teachers_of

SCORE_OPTIONS = ("judge", "against", "without_reference", *ASKING_OPTIONS)


def score_rated(actor: Actor, project: Project, **how: Any) -> Job:
    """Have a judge score the answers that another rater has."""
    require(actor, project, Role.CURATOR)
    return start_job(actor, project, "judge", _options(project, **how))


def preview_scoring(actor: Actor, project: Project, **how: Any) -> dict[str, Any]:
    require(actor, project, Role.CURATOR)
    return Trial(project, _options(project, **how)).estimate()


def fit_judge(actor: Actor, project: Project, *, name: str, to: str = HUMAN) -> Job:
    require(actor, project, Role.CURATOR)
    name = name.strip()
    if not name or len(name) > 200 or not name.isprintable():
        raise Refused(_("A judge's name is one line of at most 200 characters."))
    if is_reserved(name) or name in {*working_judges(project), *raters_of(project)}:
        raise Conflict(
            _("There is a rater “%(name)s” already; choose a new name.") % {"name": name}
        )
    if to in raters_of(project) and to not in teachers_of(project):
        raise Refused(_("Fit it to people or to a model, not to the builtin scorer."))
    require_rater(to, teachers_of(project))
    return start_job(actor, project, "fit", {"name": name, "to": to})


def fitted_judges(project: Project) -> list[dict[str, Any]]:
    return [
        {"name": judge.name, "weights": judge.weights, "created_at": judge.created_at}
        | {key: value for key, value in judge.report.items() if key != "queries"}
        for judge in project.fitted_judges.all()
    ]


def _options(
    project: Project,
    *,
    judge: str,
    against: str = HUMAN,
    without_reference: bool = False,
    **asking: Any,
) -> dict[str, Any]:
    require_judge(judge, working_judges(project))
    require_rater(against, raters_of(project))
    options = {"judge": judge, "against": against, "without_reference": without_reference}
    return options | asking_options(LanguageModel.objects.filter(name=judge), **asking)
