"""Calls to a model as plain values, so that any worker can make them and store the replies."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

from django.db import transaction
from django.forms import model_to_dict

from benchwright.database.bulk import among
from benchwright.database.locks import lock_curating
from benchwright.items.messages import Message, Messages
from benchwright.jobs.chunks import Piece
from benchwright.judging.criterion_prompt import read_met, read_proposals
from benchwright.judging.suitability import parse_opinion
from benchwright.judging.verdicts import Unreadable, parse_verdict
from benchwright.llm.replies import ChatRequest, Reply, Status, estimate_tokens
from benchwright.models import Job, LanguageModel
from curation.models import Answer, Query, Reason

# Each parses a reply, or raises `Unreadable`. A later app adds its own.
READERS: dict[str, Callable[..., Any]] = {
    "verdict": parse_verdict,
    "criterion": read_met,
    "opinion": parse_opinion,
    "proposals": read_proposals,
}


class Reader(NamedTuple):
    """One of `READERS` by its name, which can be sent where a function cannot."""

    name: str
    # What it takes after the reply.
    arguments: Sequence[Any] = ()

    def __call__(self, reply: str) -> Any:
        return READERS[self.name](reply, *self.arguments)


class AnswerKey(NamedTuple):
    """The fields of `Answer` that identify a request. Erasure searches by `prompt_hash`."""

    prompt_hash: str
    settings: str
    sample: int


@dataclass(frozen=True)
class Call:
    """One attempt to get a reply to a `ModelRequest` from one model."""

    model: LanguageModel
    key: AnswerKey
    purpose: str
    query_id: int
    about_id: int | None
    criterion: str
    prompt: Messages
    temperature: float | None
    read: Reader | None
    reminder: str
    reminded: bool
    generation: int

    @property
    def messages(self) -> Messages:
        return self.prompt.with_paragraph(self.reminder) if self.reminded else self.prompt

    @property
    def chat_request(self) -> ChatRequest:
        return ChatRequest(self.messages, self.temperature, self.key.sample)

    @property
    def estimated_tokens(self) -> int:
        return estimate_tokens(self.messages.text)

    def checked(self, reply: Reply) -> Reply:
        """The reply, marked as unreadable if the request's reader cannot parse it."""
        if self.read and reply.status == Status.OK:
            try:
                self.read(reply.text)
            except Unreadable as cause:
                return replace(reply, status=Status.UNREADABLE, reason=str(cause))
        return reply

    def follow_up(self, status: str) -> "Call | None":
        """The same call with the reminder, after a first unreadable reply."""
        if status == Status.UNREADABLE and not self.reminded:
            return replace(self, reminded=True)
        return None


def as_pieces(model: LanguageModel, groups: Iterable[list[Call]]) -> Iterator[Piece]:
    """The model's settings go along, as the keys were made from them and it may be edited."""
    settings = model_to_dict(model)
    newest = Answer.objects.order_by("pk").values_list("pk", flat=True).last()
    for calls in groups:
        packed = [{**vars(call), "model": None, "prompt": call.prompt.as_dicts()} for call in calls]
        yield Piece({"model": settings, "calls": packed, "replies_before": newest or 0})


def calls_in(piece: Piece, job: Job) -> list[Call]:
    """Those that are still to be made."""
    model = LanguageModel(**piece.payload["model"])
    calls = []
    for packed in piece.payload["calls"]:
        unpacked = {
            "model": model,
            "key": AnswerKey(*packed["key"]),
            "prompt": Messages(Message(**each) for each in packed["prompt"]),
            "read": packed["read"] and Reader(*packed["read"]),
        }
        calls.append(Call(**packed | unpacked))
    if not piece.was_begun:
        return calls
    replies = job.project.answers.filter(
        job=job,
        model=model.name,
        pk__gt=piece.payload["replies_before"],
        prompt_hash__in=[call.key.prompt_hash for call in calls],
    )
    # The helper may have had no way to the server, where the holder has one.
    replies = replies.exclude(status=Status.FAILED, input_tokens=0)
    statuses: dict[AnswerKey, list[str]] = {call.key: [] for call in calls}
    for status, *key in replies.values_list("status", *AnswerKey._fields):
        statuses.get(AnswerKey(*key), []).append(status)
    remaining = (_after(call, statuses[call.key]) for call in calls)
    return [call for call in remaining if call]


def _after(call: Call | None, statuses: Sequence[str]) -> Call | None:
    for status in statuses:
        call = call and call.follow_up(status)
    return call


@transaction.atomic
def store_replies(job: Job, replies: Sequence[tuple[Call, Reply]]) -> None:
    """This needs no lease: a reply that arrives after its job was cancelled is paid for too."""
    lock_curating(job.project)
    # By then its query may have been erased, or its import undone.
    queries = Query.objects.filter(pk__in=among([call.query_id for call, _reply in replies]))
    live_queries = set(queries.exclude(dropped=Reason.ERASED).values_list("pk", flat=True))
    judged = [call.about_id for call, _reply in replies if call.about_id]
    live_answers = {None, *Answer.objects.filter(pk__in=judged).values_list("pk", flat=True)}
    rows = [
        Answer(
            project_id=job.project_id,
            purpose=call.purpose,
            model=call.model.name,
            query_id=call.query_id,
            about_id=call.about_id,
            criterion=call.criterion,
            job=job,
            generation=call.generation,
            max_tokens=call.model.max_tokens,
            cost=call.model.cost(reply.input_tokens, reply.output_tokens),
            **call.key._asdict(),
            **asdict(reply),
        )
        for call, reply in replies
        if call.query_id in live_queries and call.about_id in live_answers
    ]
    # A cancelled job and its successor may both have been answered.
    Answer.objects.bulk_create(rows, ignore_conflicts=True)
