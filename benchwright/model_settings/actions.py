import time
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require_admin
from benchwright.database.locks import lock_site
from benchwright.errors import Conflict, NotFound, Refused
from benchwright.items.messages import Messages
from benchwright.llm.local import LocalModel
from benchwright.llm.replies import ChatRequest, Reply, Status
from benchwright.model_settings.options import OPTIONS, configure
from benchwright.model_settings.pacing import reserve_call, unshared
from benchwright.models import LanguageModel
from benchwright.notices import Notice, quoted, sentences

TEST_QUESTION = "What is the capital of France?"
_TEST_REQUEST = ChatRequest(Messages.from_user(TEST_QUESTION))


@transaction.atomic
def add_model(actor: Actor, name: str, **options: Any) -> LanguageModel:
    """Register a model. Nothing is downloaded or called."""
    lock_site()
    require_admin(actor)
    model = LanguageModel(name=name)
    configure(model, options)
    if known := LanguageModel.objects.filter(name=name).first():
        if any(getattr(known, option) != getattr(model, option) for option in OPTIONS):
            message = _("The model “%(name)s” exists with other settings; edit or remove it.")
            raise Conflict(message % {"name": name})
        return known
    model.save()
    audit(actor, None, "model.add", model=model.pk)
    return model


@transaction.atomic
def edit_model(actor: Actor, name: str, **options: Any) -> LanguageModel:
    lock_site()
    require_admin(actor)
    model = find_model(name)
    configure(model, options)
    model.save()
    audit(actor, None, "model.edit", model=model.pk)
    return model


def find_model(name: str) -> LanguageModel:
    model = LanguageModel.objects.filter(name=name).first()
    if model is None:
        raise NotFound(_("There is no model “%(name)s”.") % {"name": name})
    return model


@transaction.atomic
def remove_model(actor: Actor, name: str) -> None:
    """Forget a model's settings. Its answers and ratings stay."""
    lock_site()
    require_admin(actor)
    model = find_model(name)
    audit(actor, None, "model.remove", model=model.pk)
    model.delete()


@dataclass(frozen=True)
class TestCall:
    name: str
    status: Status
    answer: str
    reason: str
    reasoning: str
    seconds: float


def try_model(actor: Actor, name: str) -> TestCall:
    """Ask one question, once. Anything short of an answer is refused, with the cause."""
    require_admin(actor)
    model = find_model(name)
    start = time.monotonic()
    if model.local:
        reply = next(LocalModel(model.local, model.max_tokens).answer([_TEST_REQUEST]))[0]
    else:
        reply = _call_once(model)
    seconds = round(time.monotonic() - start, 2)
    call = TestCall(name, reply.status, reply.text, reply.reason, reply.reasoning, seconds)
    if not reply.text or reply.status not in (Status.OK, Status.CUT_OFF):
        message = Notice("%(name)s gave no answer. %(reason)s", name=name, reason=reply.reason)
        raise Refused(message, result=vars(call))
    return call


def _call_once(model: LanguageModel) -> Reply:
    from benchwright.llm.calling import Caller
    from benchwright.llm.remote import ModelUnusable

    # A test must not wait behind a job's calls.
    with closing(Caller(replace(model.endpoint, retries=0), reserve_call, unshared)) as caller:
        try:
            return caller.submit(_TEST_REQUEST).result()
        except ModelUnusable as error:
            return Reply(Status.FAILED, reason=sentences(str(error), quoted(error.detail)))
