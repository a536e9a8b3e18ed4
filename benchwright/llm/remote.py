"""Calling a chat completions server, with retries."""

import asyncio
import random
from dataclasses import replace
from typing import Any, NamedTuple

from benchwright.errors import Refused
from benchwright.items.messages import Messages
from benchwright.llm.completions import read_completion
from benchwright.llm.endpoint import Endpoint, RequestBuilder, cap_in, lower_cap
from benchwright.llm.faults import (
    TRANSIENT,
    Fault,
    FaultKind,
    Usage,
    classify,
    is_overflow,
    without_quoted_prompt,
)
from benchwright.llm.rate_limits import RateLimiter
from benchwright.llm.replies import ChatRequest, Reply, Status, estimate_tokens
from benchwright.llm.transport import Transport
from benchwright.notices import Notice, rewritten, sentences
from benchwright.text import opening, storable

FIRST_WAIT = 1.0
LONGEST_WAIT = 120.0
# After this many prompts in a row were given up, a trivial one shows whether the server is there.
FAILURES_BEFORE_PROBE = 20
_PROBE = ChatRequest(Messages.from_user("Reply with the word OK."))
# A shorter key, such as vLLM's customary EMPTY, is no secret, and may well be a word of an answer.
_SHORTEST_SECRET = 8


class ModelUnusable(Refused):
    """No call to this model can succeed until a person has acted."""

    def __init__(self, message: str, detail: str = "") -> None:
        super().__init__(message)
        # The server's words. They may quote a prompt, so they stay out of a job's record.
        self.detail = detail


class _CallResult(NamedTuple):
    reply: Reply
    # Why the prompt was given up, if other prompts could fail in the same way.
    fault: Fault | None = None


class RemoteModel:
    """Sends requests to one model. All its methods must be called in the same event loop."""

    def __init__(self, endpoint: Endpoint, limiter: RateLimiter, *, pay_once: bool) -> None:
        self.endpoint = endpoint
        self._limiter = limiter
        self._builder = RequestBuilder(endpoint)
        self._key = endpoint.key()
        self._pay_once = pay_once
        self._transport = Transport(endpoint, self._key)
        self._failures_in_a_row = 0
        self._halted = False
        # Tasks that are waiting for a slot or for their next try. Ending them loses nothing.
        self._waiting: set[asyncio.Task[Any] | None] = set()
        # Why the server is taken to be down, once it is.
        self.outage = ""

    async def answer(self, request: ChatRequest) -> Reply:
        """Raises `ModelUnusable`, and `CancelledError` if it was halted before it could be sent."""
        context = self.endpoint.context
        if context:
            size = estimate_tokens(request.messages.text)
            if size > context:
                reason = Notice(
                    "The prompt has about %(size)s tokens, and the model takes %(context)s.",
                    size=size,
                    context=context,
                )
                return Reply(Status.TOO_LONG, reason=reason)
        reply, fault = await self._call_with_retries(request)
        self._failures_in_a_row = self._failures_in_a_row + 1 if fault else 0
        if self._failures_in_a_row == FAILURES_BEFORE_PROBE and not self._halted:
            fault = (await self._call_with_retries(_PROBE)).fault
            self._failures_in_a_row = 0
            self.outage = fault.label if fault else ""
            if fault:
                self.halt()
        return reply

    def halt(self) -> None:
        """Send nothing more. What was sent is being paid for, and may still arrive."""
        self._halted = True
        for task in self._waiting:
            assert task
            task.cancel()

    async def close(self) -> None:
        await self._transport.close()

    async def _call_with_retries(self, request: ChatRequest) -> _CallResult:
        tries = 0
        timeouts = 0
        wait = 0.0
        was_empty_before = False
        # What was billed for the tries that gave nothing.
        wasted: list[Usage] = []
        # For this prompt alone, since the room in the context depends on its length.
        lowered_cap: int | None = None
        while True:
            body: dict[str, Any] = {}
            try:
                reply = await self._call(request, body, wait, lowered_cap)
            except Fault as fault:
                if fault.kind == FaultKind.REJECTED:
                    error_message = without_quoted_prompt(fault.message, request.messages)
                    next_cap = lower_cap(cap_in(body), request.messages.text, error_message)
                    if next_cap or self._builder.learn(body, error_message):
                        lowered_cap = next_cap or lowered_cap
                        wait = 0
                        continue
                fault.message = rewritten(
                    lambda text: opening(storable(text), 400), self._hide_key(fault.message)
                )
                await self._raise_if_unusable(fault, request)
                tries += 1
                if fault.kind == FaultKind.TIMEOUT:
                    timeouts += 1
                wasted.append(fault.usage)
                if fault.kind in (FaultKind.FILTERED, FaultKind.FORBIDDEN):
                    filtered = Reply(Status.FILTERED, reason=str(fault))
                    return _CallResult(_with_wasted_tokens(filtered, wasted))
                if is_overflow(fault, request.messages):
                    too_long = Reply(Status.TOO_LONG, reason=str(fault))
                    return _CallResult(_with_wasted_tokens(too_long, wasted))
                # A call that ran out of time may have been charged for, and is slow to repeat.
                too_costly = timeouts > 1 or (self._pay_once and any(fault.usage))
                if fault.kind not in TRANSIENT or tries > self.endpoint.retries or too_costly:
                    failed = Reply(Status.FAILED, reason=str(fault))
                    return _CallResult(_with_wasted_tokens(failed, wasted), fault)
                backoff = min(FIRST_WAIT * 2 ** (tries - 1), LONGEST_WAIT) * random.uniform(0.5, 1)
                wait = backoff if fault.retry_after is None else fault.retry_after
                continue
            if lowered_cap and reply.status == Status.CUT_OFF:
                note = Notice(
                    "The server has no room for the %(cap)s that are set.",
                    cap=self.endpoint.max_tokens,
                )
                reply = replace(reply, reason=sentences(reply.reason, note))
            # An empty reply is retried once.
            is_last_try = was_empty_before or self._pay_once or tries >= self.endpoint.retries
            if reply.status != Status.EMPTY or is_last_try:
                reply = replace(
                    reply,
                    text=self._hide_key(reply.text),
                    reason=self._hide_key(reply.reason),
                    reasoning=self._hide_key(reply.reasoning),
                )
                return _CallResult(_with_wasted_tokens(reply, wasted))
            tries += 1
            wait = 0
            was_empty_before = True
            wasted.append(Usage(reply.input_tokens, reply.output_tokens))

    async def _call(
        self, request: ChatRequest, body: dict[str, Any], wait: float, lowered_cap: int | None
    ) -> Reply:
        """One attempt. `body` is filled in just before it is sent, for the caller to read.

        That way it includes what the builder has learnt while this call waited for a slot.
        """
        if self._halted:
            raise asyncio.CancelledError
        task = asyncio.current_task()
        self._waiting.add(task)
        try:
            await asyncio.sleep(wait)
            async with self._limiter.slot():
                self._waiting.discard(task)
                body.update(self._builder.body(request, lowered_cap))
                try:
                    reply = await self._send(request.messages, body)
                except Fault as fault:
                    if fault.kind == FaultKind.BUSY and (fault.retry_after or 0) <= LONGEST_WAIT:
                        self._limiter.throttled(fault.retry_after or 0)
                    raise
                self._limiter.accepted()
                return reply
        finally:
            self._waiting.discard(task)

    async def _send(self, messages: Messages, body: dict[str, Any]) -> Reply:
        preset = self.endpoint.preset
        response = await self._transport.post(body)
        if response.status != 200:
            raise classify(response.status, response.body, response.headers, preset, messages)
        cap = cap_in(body) or self.endpoint.max_tokens
        return read_completion(response.body, messages=messages, cap=cap, preset=preset)

    async def _raise_if_unusable(self, fault: Fault, asked: ChatRequest) -> None:
        name = self.endpoint.name
        variable = self.endpoint.key_env
        label = fault.label
        if fault.kind == FaultKind.FORBIDDEN and asked != _PROBE:
            # A gateway may forbid just one prompt. The probe raises if a harmless one fails too.
            await self._call_with_retries(_PROBE)
            return
        refused = fault.kind in (FaultKind.BAD_KEY, FaultKind.FORBIDDEN)
        if refused and variable:
            message = Notice(
                "The server of %(name)s refused the key in %(variable)s (%(label)s).",
                name=name,
                variable=variable,
                label=label,
            )
        elif refused:
            message = Notice(
                "The server of %(name)s wants a key (%(label)s), and the model names no variable.",
                name=name,
                label=label,
            )
        elif fault.kind == FaultKind.NO_MONEY:
            message = Notice(
                "The account behind %(name)s is out of credit or over its quota (%(label)s).",
                name=name,
                label=label,
            )
        elif fault.kind == FaultKind.NOT_FOUND:
            message = Notice(
                "The URL or the remote name of %(name)s is wrong (%(label)s).",
                name=name,
                label=label,
            )
        elif fault.kind == FaultKind.PROXY_LOGIN:
            proxy = self._transport.proxy
            where = (
                Notice("in %(variable)s", variable=proxy.variable)
                if proxy
                else Notice("on the way")
            )
            message = Notice(
                "The proxy %(where)s refused the login, so %(name)s cannot be called. Its "
                "address takes one as user:password@host:port.",
                where=where,
                name=name,
            )
        elif fault.kind in TRANSIENT and (fault.retry_after or 0) > LONGEST_WAIT:
            message = Notice(
                "The server of %(name)s asks for a wait of %(seconds)s s (%(label)s).",
                name=name,
                seconds=f"{fault.retry_after:.0f}",
                label=label,
            )
        else:
            return
        self.halt()
        raise ModelUnusable(self._hide_key(message), fault.message)

    def _hide_key(self, text: str) -> str:
        if len(self._key) < _SHORTEST_SECRET:
            return text
        return rewritten(lambda part: part.replace(self._key, "[KEY]"), text)


def _with_wasted_tokens(reply: Reply, wasted: list[Usage]) -> Reply:
    return replace(
        reply,
        input_tokens=reply.input_tokens + sum(usage.input_tokens for usage in wasted),
        output_tokens=reply.output_tokens + sum(usage.output_tokens for usage in wasted),
    )
