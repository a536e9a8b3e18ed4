"""A project's prompts and rubric: the shipped ones, until the project changes them."""

from functools import cache

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor, audit, require
from benchwright.database.locks import lock_project
from benchwright.errors import Conflict, NotFound
from benchwright.home import FIXTURES
from benchwright.judging import templates
from benchwright.judging.rubric import parse_rubric
from benchwright.models import Project, Role
from curation.built_in_taxonomies import GENERAL, general_rubric, is_based_on
from curation.models import Prompt, Query

RUBRIC = "rubric"
LABELS = {
    "judge.zh": _("Judging a Chinese question"),
    "judge.en": _("Judging any other question"),
    RUBRIC: _("The dimensions of each subcategory"),
    "criterion.zh": _("Judging a criterion of a Chinese question"),
    "criterion.en": _("Judging a criterion of any other question"),
    "screen.zh": _("Screening a Chinese question"),
    "screen.en": _("Screening any other question"),
    "draft.zh": _("Drafting for a Chinese question"),
    "draft.en": _("Drafting for any other question"),
    "criteria.zh": _("Proposing criteria for a Chinese question"),
    "criteria.en": _("Proposing criteria for any other question"),
    "claims.zh": _("Reading a Chinese reference against its evidence"),
    "claims.en": _("Reading any other reference against its evidence"),
}


@cache
def shipped(name: str) -> str:
    """The text of the newest of the files NAME.VERSION.txt."""
    files = (FIXTURES / "prompts").glob(f"{name}.*")
    return max(files, key=lambda file: int(file.stem.rpartition(".")[2])).read_text("utf-8")


def shipped_for(project: Project, name: str) -> str:
    """As `shipped`, but the general taxonomy has a rubric of its own."""
    categories = project.categories.filter(parent=None).values_list("name", flat=True)
    if name == RUBRIC and is_based_on(GENERAL, categories):
        return general_rubric()
    return shipped(name)


def suit_rubric_to_taxonomy(actor: Actor, project: Project) -> None:
    """For after a taxonomy is loaded. A rubric that a curator has edited stays."""
    if find_prompt(project, RUBRIC).text in (shipped(RUBRIC), general_rubric()):
        set_prompt(actor, project, RUBRIC, None)


def prompts_of(project: Project) -> dict[str, Prompt]:
    """The newest version of each. One that was never used or changed is unsaved."""
    stored = {prompt.name: prompt for prompt in project.prompts.all()}
    return {
        name: stored.get(name) or Prompt(project=project, name=name, text=shipped(name))
        for name in LABELS
    }


def find_prompt(project: Project, name: str) -> Prompt:
    if name not in LABELS:
        message = _("There is no prompt “%(name)s”; there are %(known)s.")
        raise NotFound(message % {"name": name, "known": ", ".join(LABELS)})
    return prompts_of(project)[name]


def pin_prompts(project: Project) -> dict[str, Prompt]:
    """Store the shipped prompts, so that an upgrade that rewords them bills no reply again."""
    prompts = prompts_of(project)
    new = [prompt for prompt in prompts.values() if prompt.pk is None]
    Prompt.objects.bulk_create(new, ignore_conflicts=True)
    return prompts


@transaction.atomic
def set_prompt(
    actor: Actor, project: Project, name: str, text: str | None, version: int | None = None
) -> Prompt:
    """Add a version, with the shipped text for None. `version` is the one that was edited."""
    lock_project(project)
    require(actor, project, Role.CURATOR)
    old = find_prompt(project, name)
    text = shipped_for(project, name) if text is None else text
    if text.strip() == old.text.strip():
        return old
    if version not in (None, old.version):
        raise Conflict(_("Someone changed this prompt while you were editing it."))
    check_prompt(name, text)
    old.save()
    new = project.prompts.create(name=name, version=old.version + 1, text=text, author=actor.user)
    audit(actor, project, "prompt.set", prompt=name, version=new.version)
    return new


def check_prompt(name: str, text: str) -> None:
    if name == RUBRIC:
        parse_rubric(text)
    else:
        templates.check(text, fields_of(name))


def fields_of(name: str) -> templates.Fields:
    by_purpose = {
        "judge": templates.JUDGE,
        "claims": templates.CLAIMS,
        "criterion": templates.CRITERION,
    }
    return by_purpose.get(name.partition(".")[0], templates.QUESTION)


def language_of(query: Query) -> str:
    return "zh" if query.language == "zh" else "en"


def render_question(prompt: Prompt, query: Query, question: str) -> str:
    labels = {name: getattr(query.current, name) for name in templates.QUESTION.optional}
    return templates.render(prompt.text, {}, question=question, **labels)
