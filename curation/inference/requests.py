"""A stage's requests to models, and the rules for when a stored reply makes a call needless."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from benchwright.chunks import chunked
from benchwright.items.history import as_messages
from benchwright.items.messages import Messages
from benchwright.llm.replies import (
    UNANSWERED,
    UNSPELLABLE,
    Status,
)
from benchwright.models import Job, LanguageModel, Project
from benchwright.notices import Notice, clauses, series
from benchwright.text import digest
from curation.inference.calls import AnswerKey, Call, Reader
from curation.models import Answer, Purpose, Query

# After this many billed replies that could not be used, only `--retry` makes another call.
MAX_PAID_ATTEMPTS = 2
_STATUS_WORDS: dict[str, str] = {
    Status.OK: Notice("ok"),
    Status.CUT_OFF: Notice("cut off"),
    Status.EMPTY: Notice("empty"),
    Status.FILTERED: Notice("filtered"),
    Status.FAILED: Notice("failed"),
    Status.TOO_LONG: Notice("too long for its context"),
    Status.UNREADABLE: Notice("unreadable"),
}


@dataclass(frozen=True)
class ModelRequest:
    """What a stage wants a model to reply to, about one query."""

    purpose: Purpose
    query: Query
    messages: Messages
    # The answer that is to be judged, if any.
    about: Answer | None = None
    # The key of the criterion that it is judged by, if any.
    criterion: str = ""
    # Parses a reply. If it raises `Unreadable`, the request is sent once more with the reminder.
    read: Reader | None = None
    reminder: str = ""
    # None leaves it to the model's own settings.
    temperature: float | None = None
    sample: int = 0
    # Replies of an earlier generation do not count, so the model is asked again.
    generation: int = 0

    def messages_for(self, model: LanguageModel) -> Messages:
        if self.purpose == Purpose.ANSWER:
            return self.messages.with_system_prompt(model.system_prompt)
        return self.messages

    def key(self, model: LanguageModel) -> AnswerKey:
        content = self.query.current.content
        settings = model.identity(self.temperature)
        as_posed = as_messages(content.history, content.posed)
        messages = self.messages_for(model)
        if self.purpose != Purpose.ANSWER or messages != as_posed:
            settings = digest(settings, messages.compact())
        return AnswerKey(content.question_key, settings, self.sample)


@dataclass(frozen=True)
class Attempts:
    """The stored replies of one model to one request, the oldest first."""

    model: LanguageModel
    # Of the newest generation. They alone decide whether another call is due.
    replies: list[Answer]
    generation: int
    # Of the newest generation in which the model replied, in case all later calls failed.
    last_received: list[Answer]

    @classmethod
    def of(
        cls, model: LanguageModel, request: ModelRequest, stored: Sequence[Answer]
    ) -> "Attempts":
        valid = [reply for reply in stored if reply.generation >= request.generation]
        newest = max((reply.generation for reply in valid), default=request.generation)
        arrived = [reply for reply in valid if reply.status not in UNANSWERED]
        received = max((reply.generation for reply in arrived), default=newest)
        return cls(
            model,
            replies=[reply for reply in valid if reply.generation == newest],
            generation=newest,
            last_received=[reply for reply in valid if reply.generation == received],
        )

    @property
    def best(self) -> Answer | None:
        """The complete reply, or else the newest usable one, or else the newest that arrived."""
        return max(self.last_received, key=self._preference, default=None)

    @property
    def latest(self) -> Answer | None:
        return self.replies[-1] if self.replies else None

    def _preference(self, reply: Answer) -> tuple[bool, bool, bool, int]:
        # A later call that failed must not hide an empty or cut-off answer, which is scored.
        arrived = reply.status not in UNANSWERED
        return reply.status == Status.OK, is_usable(reply, self.model), arrived, reply.pk

    @property
    def usable(self) -> Answer | None:
        best = self.best
        return best if best and is_usable(best, self.model) else None

    def count(self, status: Status) -> int:
        return sum(reply.status == status for reply in self.replies)

    def is_due(self, *, retry: bool, job: Job | None) -> bool:
        """Whether the model should be called (again)."""
        if not self.replies:
            return True
        if self.count(Status.OK):
            return False
        last = self.replies[-1]
        remote = not self.model.local
        paid = [
            reply for reply in self.replies if reply.status not in UNANSWERED or reply.input_tokens
        ]
        cap_was_raised = all(reply.max_tokens < self.model.max_tokens for reply in paid)
        if self.count(Status.CUT_OFF) and cap_was_raised:
            return True
        if any(is_usable(reply, self.model) for reply in self.replies):
            return False
        # The last call failed, and cost nothing.
        if remote and last not in paid:
            return True
        # The reminder has not been tried yet.
        if last.status == Status.UNREADABLE and self.count(Status.UNREADABLE) == 1:
            return True
        if job and _is_of_this_try(last, job):
            return False
        # A local model would only say the same again.
        return retry or (remote and len(paid) < MAX_PAID_ATTEMPTS)


def _is_of_this_try(reply: Answer, job: Job) -> bool:
    """A job pays once for a request. Resuming it with `retry` lets it pay once more."""
    retried_at = job.options.get("retry_before")
    is_recent = not retried_at or reply.created_at > datetime.fromisoformat(retried_at)
    return reply.job_id == job.pk and is_recent


def is_usable(reply: Answer, model: LanguageModel | None) -> bool:
    """Whether it is complete, or is a cut-off answer of a model that is set to have those scored.

    Other cut-off replies are never used: a judge may not have reached its final verdict, and half
    a draft is no reference.
    """
    if reply.status == Status.CUT_OFF and reply.purpose == Purpose.ANSWER:
        return bool(model and model.score_cut_off and reply.text)
    return reply.status == Status.OK


def attempts_of(
    project: Project, model: LanguageModel, requests: Sequence[ModelRequest]
) -> list[Attempts]:
    keys = [request.key(model) for request in requests]
    stored: defaultdict[AnswerKey, list[Answer]] = defaultdict(list)
    for hashes in chunked({key.prompt_hash for key in keys}):
        replies = project.answers.filter(model=model.name, prompt_hash__in=hashes)
        # Sorted here, or SQLite would scan the project's answers in order.
        for reply in sorted(replies.order_by(), key=lambda reply: reply.pk):
            stored[AnswerKey(reply.prompt_hash, reply.settings, reply.sample)].append(reply)
    return [
        Attempts.of(model, request, stored[key])
        for request, key in zip(requests, keys, strict=True)
    ]


def calls_due(
    project: Project,
    model: LanguageModel,
    requests: Iterable[ModelRequest],
    *,
    retry: bool,
    job: Job | None = None,
) -> Iterator[Call]:
    """The calls still to make. Lazy, as a large project's prompts would not fit in memory."""
    seen: set[AnswerKey] = set()
    for chunk in chunked(requests):
        for request, attempts in zip(chunk, attempts_of(project, model, chunk), strict=True):
            key = request.key(model)
            if key not in seen and attempts.is_due(retry=retry, job=job):
                seen.add(key)
                yield Call(
                    model=model,
                    key=key,
                    purpose=request.purpose,
                    query_id=request.query.pk,
                    about_id=request.about.pk if request.about else None,
                    criterion=request.criterion,
                    prompt=request.messages_for(model),
                    temperature=request.temperature,
                    read=request.read,
                    reminder=request.reminder,
                    reminded=bool(attempts.count(Status.UNREADABLE)),
                    generation=attempts.generation,
                )


def obstacle(name: str, reply: Answer | None) -> str:
    """Why there is no usable reply. It goes in a job's record, so it quotes no reply."""
    if reply is None:
        return Notice("%(name)s gave no reply", name=name)
    if reply.reason == UNSPELLABLE:
        return Notice("%(name)s cannot read the question's language", name=name)
    how: str = _STATUS_WORDS[reply.status]
    if code := re.match(r"HTTP \d+", reply.reason):
        how = series([how, code[0]])
    if reply.purpose == Purpose.ANSWER:
        return Notice("%(name)s gave no usable answer (%(how)s)", name=name, how=how)
    return Notice("%(name)s gave no usable reply (%(how)s)", name=name, how=how)


def summarise_obstacles(obstacles: Iterable[str]) -> str:
    """The three commonest with their counts, and a count of the rest."""
    counts = Counter(obstacles).most_common()
    causes = [
        Notice("%(count)s because %(why)s", count=count, why=why) for why, count in counts[:3]
    ]
    others = sum(count for _why, count in counts[3:])
    if others:
        causes.append(Notice("%(count)s for other reasons", count=others))
    return clauses(causes)
