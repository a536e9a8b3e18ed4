"""The judges that a project can choose from."""

from collections.abc import Mapping

from django.db.models import QuerySet

from benchwright.errors import Refused
from benchwright.judging import builtin
from benchwright.models import LanguageModel, Project
from benchwright.notices import Notice
from curation.inference.judges.local import LocalJudge
from curation.inference.judges.model import ModelJudge
from curation.inference.prompts import prompts_of
from curation.models import Basis, Prompt, Rating


def find_judge(
    project: Project, name: str, prompts: Mapping[str, Prompt] | None = None
) -> LocalJudge | ModelJudge | None:
    """None for a rater that is known only from its ratings, and can make no new one."""
    if name == builtin.NAME:
        return LocalJudge()
    if fitted := project.fitted_judges.filter(name=name).first():
        return LocalJudge(fitted)
    model = LanguageModel.objects.filter(name=name).first()
    return ModelJudge(project, model, prompts or prompts_of(project)) if model else None


def working_judges(project: Project) -> list[str]:
    """Those that can score an answer that they have not seen."""
    fitted = project.fitted_judges.values_list("name", flat=True)
    return [builtin.NAME, *sorted({*fitted, *LanguageModel.objects.values_list("name", flat=True)})]


def available_judges(project: Project) -> list[str]:
    recorded = recorded_ratings(project).values_list("rater", flat=True).distinct()
    return list(dict.fromkeys([*working_judges(project), *sorted(recorded)]))


def require_judge(name: str, known: list[str]) -> None:
    if name not in known:
        raise Refused(
            Notice(
                "There is no judge “%(name)s”; this project has %(known)s.",
                name=name,
                known=", ".join(known),
            )
        )


def recorded_ratings(project: Project) -> QuerySet[Rating]:
    return Rating.objects.filter(query__project=project, basis=Basis.RECORDED).order_by()
