import os
import re
from pathlib import Path

from django.db import transaction
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require_admin
from benchwright.errors import Conflict, NotFound, Refused
from benchwright.llm.local import LocalModel
from benchwright.llm.replies import Reply
from benchwright.models import LanguageModel

DEFAULT_MAX_TOKENS = 96
MAX_MAX_TOKENS = 32768
TEST_QUESTION = "What is the capital of France?"


@transaction.atomic
def add_model(
    actor: Actor, name: str, *, local: str, max_tokens: int = DEFAULT_MAX_TOKENS
) -> LanguageModel:
    """Register a model. Nothing is downloaded or called."""
    require_admin(actor)
    if not re.fullmatch(r"\w[\w.:/@+-]{0,199}", name):
        raise Refused(_("A model's name has 1 to 200 letters, digits or . : / @ + - _."))
    if not 0 < max_tokens <= MAX_MAX_TOKENS:
        raise Refused(_("The output cap is 1 to %(most)d tokens.") % {"most": MAX_MAX_TOKENS})
    if local and os.path.isdir(local):  # noqa: PTH112 (Path.is_dir raises on an overlong name)
        # A worker has another working folder.
        local = str(Path(local).resolve())
    elif not re.fullmatch(r"(\w[\w.-]{0,95}/)?\w[\w.-]{0,95}", local, re.ASCII):
        raise Refused(_("“%(id)s” is neither a Hugging Face id nor a folder.") % {"id": local})
    model, created = LanguageModel.objects.get_or_create(
        name=name, defaults={"local": local, "max_tokens": max_tokens, "score_cut_off": True}
    )
    if created:
        audit(actor, None, "model.add", model=model.pk)
    elif (model.local, model.max_tokens) != (local, max_tokens):
        message = _("The model “%(name)s” exists with other settings; remove it first.")
        raise Conflict(message % {"name": name})
    return model


def find_model(name: str) -> LanguageModel:
    model = LanguageModel.objects.filter(name=name).first()
    if model is None:
        raise NotFound(_("There is no model “%(name)s”.") % {"name": name})
    return model


@transaction.atomic
def remove_model(actor: Actor, name: str) -> None:
    """Forget a model's settings. Its answers and ratings stay."""
    require_admin(actor)
    model = find_model(name)
    audit(actor, None, "model.remove", model=model.pk)
    model.delete()


def try_model(actor: Actor, name: str) -> Reply:
    require_admin(actor)
    model = find_model(name)
    return next(LocalModel(model.local, model.max_tokens).answer([TEST_QUESTION]))[0]
