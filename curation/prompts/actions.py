from django.db import transaction
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.errors import Conflict
from benchwright.models import Project, Role
from curation.models import Prompt
from curation.prompts.library import check_prompt, find_prompt, shipped


@transaction.atomic
def set_prompt(
    actor: Actor, project: Project, name: str, text: str | None, version: int | None = None
) -> Prompt:
    """Add a version, with the shipped text for None. `version` is the one that was edited."""
    require(actor, project, Role.CURATOR)
    old = find_prompt(project, name)
    text = shipped(name) if text is None else text
    if text.strip() == old.text.strip():
        return old
    if version not in (None, old.version):
        raise Conflict(_("Someone changed this prompt while you were editing it."))
    check_prompt(name, text)
    old.save()
    new = project.prompts.create(name=name, version=old.version + 1, text=text, author=actor.user)
    audit(actor, project, "prompt.set", prompt=name, version=new.version)
    return new
