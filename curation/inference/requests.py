"""What a stage wants of a model, and whether the replies so far make another call needless."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from benchwright.chunks import chunked
from benchwright.errors import Refused
from benchwright.items.messages import Messages
from benchwright.judging.verdicts import Unreadable
from benchwright.llm.replies import UNSPELLABLE, ChatRequest, Reply, Status, estimate_tokens
from benchwright.models import LanguageModel, Project
from benchwright.text import digest
from curation.models import Answer, Purpose, Query

# Bad replies that cost money, before only `--retry` buys another.
PAID_TRIES = 2


class OverBudget(Refused):
    """The job stopped because its next call could pass its budget."""


class AnswerKey(NamedTuple):
    """An answer's fields of these names. Erasure finds it by the first."""

    prompt_hash: str
    settings: str
    sample: int


@dataclass(frozen=True)
class ModelRequest:
    purpose: Purpose
    query: Query
    messages: Messages
    about: Answer | None = None
    # Raises `Unreadable`. The reminder is then added to the last message, for one more try.
    read: Callable[[str], object] | None = None
    reminder: str = ""
    # None leaves it to the model's own settings.
    temperature: float | None = None
    sample: int = 0
    # Replies of an earlier generation do not count, so the model is asked again.
    generation: int = 0

    def key(self, model: LanguageModel) -> AnswerKey:
        content = self.query.current.content
        settings = model.identity(self.temperature)
        if self.purpose != Purpose.ANSWER or self.messages != Messages.from_user(content.posed):
            settings = digest(settings, self.messages.compact())
        return AnswerKey(content.question_key, settings, self.sample)


@dataclass(frozen=True)
class Call:
    model: LanguageModel
    request: ModelRequest
    reminded: bool = False
    generation: int = 0

    @property
    def messages(self) -> Messages:
        if self.reminded:
            return self.request.messages.with_paragraph(self.request.reminder)
        return self.request.messages

    @property
    def chat_request(self) -> ChatRequest:
        return ChatRequest(self.messages, self.request.temperature, self.request.sample)

    @property
    def estimated_tokens(self) -> int:
        return estimate_tokens(self.messages.text)

    def checked(self, reply: Reply) -> Reply:
        if self.request.read and reply.status == Status.OK:
            try:
                self.request.read(reply.text)
            except Unreadable as cause:
                return replace(reply, status=Status.UNREADABLE, reason=str(cause))
        return reply

    def sequel(self, reply: Reply) -> "Call | None":
        again = reply.status == Status.UNREADABLE and not self.reminded
        return replace(self, reminded=True) if again else None


@dataclass(frozen=True)
class Attempts:
    """The replies that one ask has had from one model, the oldest first."""

    model: LanguageModel
    # Of the newest generation. They alone decide whether another call is due.
    replies: list[Answer]
    generation: int
    # Of the newest generation in which the model replied, in case all later calls failed.
    last_received: list[Answer]

    @classmethod
    def of(cls, model: LanguageModel, ask: ModelRequest, stored: Sequence[Answer]) -> "Attempts":
        valid = [reply for reply in stored if reply.generation >= ask.generation]
        newest = max((reply.generation for reply in valid), default=ask.generation)
        received = max((r.generation for r in valid if r.status != Status.FAILED), default=newest)
        return cls(
            model,
            replies=[reply for reply in valid if reply.generation == newest],
            generation=newest,
            last_received=[reply for reply in valid if reply.generation == received],
        )

    @property
    def best(self) -> Answer | None:
        """The complete one, or else the newest that can be used, or else the newest that came."""
        return max(self.last_received, key=self._merit, default=None)

    def _merit(self, reply: Answer) -> tuple[bool, bool, bool, int]:
        # A later call that failed must not hide an empty or cut-off answer, which is scored.
        came = reply.status != Status.FAILED
        return reply.status == Status.OK, is_usable(reply, self.model), came, reply.pk

    @property
    def usable(self) -> Answer | None:
        return best if (best := self.best) and is_usable(best, self.model) else None

    def count(self, status: Status) -> int:
        return sum(reply.status == status for reply in self.replies)

    def is_due(self, *, retry: bool, job_id: int | None) -> bool:
        if not self.replies or self.count(Status.OK):
            return not self.replies
        last = self.replies[-1]
        remote = not self.model.local
        paid = [r for r in self.replies if r.status != Status.FAILED or r.input_tokens]
        if self.count(Status.CUT_OFF) and all(r.max_tokens < self.model.max_tokens for r in paid):
            return True
        if any(is_usable(reply, self.model) for reply in self.replies):
            return False
        if remote and last not in paid:
            return True
        if last.status == Status.UNREADABLE and self.count(Status.UNREADABLE) == 1:
            return True
        # A local model would only say the same again.
        return last.job_id != job_id and (retry or (remote and len(paid) < PAID_TRIES))


def is_usable(reply: Answer, model: LanguageModel | None) -> bool:
    """Half a verdict may not be the last one, and half a draft is no reference."""
    lenient = model and model.score_cut_off and reply.purpose == Purpose.ANSWER and reply.text
    return reply.status == Status.OK or (reply.status == Status.CUT_OFF and bool(lenient))


def attempts_of(
    project: Project, model: LanguageModel, asks: Sequence[ModelRequest]
) -> list[Attempts]:
    keys = [ask.key(model) for ask in asks]
    stored: defaultdict[AnswerKey, list[Answer]] = defaultdict(list)
    for questions in chunked({key.prompt_hash for key in keys}):
        replies = project.answers.filter(model=model.name, prompt_hash__in=questions)
        # Sorted here, or SQLite would scan the project's answers in order.
        for reply in sorted(replies.order_by(), key=lambda reply: reply.pk):
            stored[AnswerKey(reply.prompt_hash, reply.settings, reply.sample)].append(reply)
    return [Attempts.of(model, ask, stored[key]) for ask, key in zip(asks, keys, strict=True)]


def calls_due(
    project: Project,
    model: LanguageModel,
    asks: Iterable[ModelRequest],
    *,
    retry: bool,
    job_id: int | None = None,
) -> Iterator[Call]:
    """Made as they are needed: all of a large project's prompts would not fit in memory."""
    seen: set[AnswerKey] = set()
    for chunk in chunked(asks):
        for ask, tries in zip(chunk, attempts_of(project, model, chunk), strict=True):
            key = ask.key(model)
            if key not in seen and tries.is_due(retry=retry, job_id=job_id):
                seen.add(key)
                reminded = bool(tries.count(Status.UNREADABLE))
                yield Call(model, ask, reminded, tries.generation)


def obstacle(name: str, reply: Answer | None) -> str:
    """Why there is nothing to use. It goes in a job's record, so it holds no text of the reply."""
    if reply is None:
        return f"{name} gave no reply"
    if reply.reason == UNSPELLABLE:
        return f"{name} cannot read the question's language"
    what = "answer" if reply.purpose == Purpose.ANSWER else "reply"
    code = re.match(r"HTTP \d+", reply.reason)
    how = reply.status.replace("_", " ") + (f", {code[0]}" if code else "")
    return f"{name} gave no usable {what} ({how})"


def summarise_obstacles(obstacles: Iterable[str]) -> str:
    counts = Counter(obstacles).most_common()
    causes = [f"{count} because {why}" for why, count in counts[:3]]
    others = sum(count for _why, count in counts[3:])
    return "; ".join(causes + [f"{others} for other reasons"] * bool(others))
