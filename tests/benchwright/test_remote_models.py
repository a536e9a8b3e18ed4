"""One call to a server, and all that can go wrong with it."""

import json
import time
from contextlib import closing
from dataclasses import replace
from email.utils import formatdate

import pytest

from benchwright.llm.calling import Caller
from benchwright.llm.endpoint import Endpoint
from benchwright.llm.pacing import book_call
from benchwright.llm.presets import GENERIC, PRESETS
from benchwright.llm.remote import Stop
from benchwright.llm.replies import Message
from tests.model_server import Response, fails, says


@pytest.fixture
def ask(server):
    def call(*prompts, preset="", **settings):
        usual = {"key_env": "", "max_tokens": 50, "context": None, "temperature": 0, "retries": 2}
        usual |= {"stream": False, "extra_body": {}, "concurrency": 4, "rate_limit": None}
        endpoint = Endpoint(
            "m", server.url, "m", preset=PRESETS.get(preset, GENERIC), deadline=5, **usual
        )
        with closing(Caller(replace(endpoint, **settings), book_call)) as caller:
            replies = [
                future.result()
                for future in [caller.submit(Message(text)) for text in prompts or ["Hi?"]]
            ]
        return replies if prompts else replies[0]

    return call


def stream(*chunks, end=b"data: [DONE]\n\n"):
    return Response(b"".join(b"data: %s\n\n" % json.dumps(c).encode() for c in chunks) + end)


def delta(finish=None, **parts):
    return {"choices": [{"delta": parts, "finish_reason": finish}]}


PASSING = [
    ("openai", fails(429, code="rate_limit_exceeded")),
    *(("deepseek", fails(status)) for status in (429, 500, 503)),
    *(("zhipu", fails(429, code=code)) for code in ("1302", "1303", "1305")),
    ("dashscope", fails(429, code="limit_requests")),
    ("dashscope", fails(429, code="insufficient_quota", type="insufficient_quota")),
    ("moonshot", fails(429, type="rate_limit_reached_error")),
    ("moonshot", fails(429, type="engine_overloaded_error")),
    ("", Response(b"<html>Bad gateway</html>", 502)),
    ("", Response(b'{"choices": [{"mess')),
    ("", Response({"choices": []})),
    ("", Response([1])),
    ("", Response({"error": {"message": "Overloaded"}})),
    ("", Response(b"", drop=True)),
    *(
        ("", says("Half", end))
        for end in ("network_error", "insufficient_system_resource", "abort")
    ),
    ("", stream(delta(content="Half"), end=b"")),
]
FINAL = [
    ("filtered", says("Half", "content_filter")),
    ("filtered", says("", "sensitive")),
    ("filtered", says(None, refusal="I will not.")),
    ("filtered", fails(400, code="1301")),
    ("filtered", fails(400, code="data_inspection_failed")),
    ("filtered", fails(400, "This was considered high risk")),
    ("failed", fails(400, code=400, type="exceed_context_size_error")),
    *(("failed", says("Half", end)) for end in ("repetition", "model_context_window_exceeded")),
    ("cut_off", says("Half", "length")),
    ("cut_off", says("Half", None, usage=(5, 50))),
    ("cut_off", says("", "length", reasoning_content="Let me think")),
]
STOPPING = [
    ("credit", "openai", fails(429, type="insufficient_quota")),
    *(
        ("credit", "openai", fails(429, code=code))
        for code in (
            "credit_balance_exhausted",
            "project_spend_limit_exceeded",
            "organization_usage_limit_exceeded",
        )
    ),
    ("credit", "deepseek", fails(402)),
    *(("credit", "zhipu", fails(429, code=code)) for code in ("1113", "1304", "1308", "1310")),
    ("credit", "dashscope", fails(400, code="Arrearage")),
    ("credit", "moonshot", fails(429, type="exceeded_current_quota_error")),
    ("wants a key", "", fails(401)),
    ("is wrong", "", fails(404)),
    ("is wrong", "", Response(b"", 307, {"Location": "/elsewhere"})),
    ("wait of 3600 s", "", fails(429, headers={"Retry-After": 3600})),
]


@pytest.mark.parametrize(("preset", "fault"), PASSING)
def test_a_passing_fault_is_retried_a_bounded_number_of_times(ask, server, preset, fault):
    server.script = lambda call: says("Yes") if (call.prompt, call.number) == ("a", 2) else fault
    healed, given_up = ask("a", "b", preset=preset)
    assert (healed.status, healed.text) == ("ok", "Yes")
    assert (given_up.status, given_up.text, len(server.calls)) == ("failed", "", 2 + 3)
    assert given_up.reason


@pytest.mark.parametrize(("status", "response"), FINAL)
def test_what_would_only_happen_again_is_not_retried(ask, server, status, response):
    server.script = lambda call: response
    reply = ask()
    assert (reply.status, len(server.calls)) == (status, 1)
    assert reply.reason


@pytest.mark.parametrize(("words", "preset", "fault"), STOPPING)
def test_what_needs_a_person_stops_at_once(ask, server, words, preset, fault):
    server.script = lambda call: fault
    with pytest.raises(Stop, match=words):
        ask(*"abcdef", preset=preset, concurrency=1)
    assert len(server.calls) == 1


@pytest.mark.parametrize("content", [None, "", " \n"])
def test_an_empty_reply_is_tried_once_more_and_both_are_counted(ask, server, content):
    server.script = lambda call: says(content)
    reply = ask()
    assert (reply.status, reply.input_tokens, len(server.calls)) == ("empty", 40, 2)


def test_a_try_that_broke_off_is_counted(ask, server):
    server.script = lambda call: says("Yes", "abort" if call.number == 1 else "stop")
    assert (ask().input_tokens, len(server.calls)) == (40, 2)


def test_a_403_stops_only_if_a_harmless_prompt_gets_one_too(ask, server):
    server.script = lambda call: fails(403) if call.prompt == "a" else says("Yes")
    assert [reply.status for reply in ask("a", "b")] == ["filtered", "ok"]
    server.script = lambda call: fails(403)
    with pytest.raises(Stop, match="wants a key"):
        ask()


def test_a_long_prompt_that_the_server_quotes_changes_no_setting(ask, server):
    server.script = lambda call: fails(400, f"Cannot read: {call.prompt}")
    ask("What is the temperature? " * 30 + "Say.")
    assert len(server.calls) == 1


def test_blank_lines_do_not_hold_off_the_deadline(ask, server):
    server.script = lambda call: Response(b"", hang=True)
    reply = ask(deadline=0.3)
    assert (reply.status, reply.reason) == ("failed", "No reply within 0.3 s.")


@pytest.mark.parametrize("header", ["Retry-After", "retry-after-ms", "date"])
def test_retry_after_is_honoured(ask, server, header):
    def script(call):
        headers = {header: {"Retry-After": "0.4", "retry-after-ms": 400}.get(header)}
        if header == "date":
            headers = {"Retry-After": formatdate(time.time() + 1.5, usegmt=True)}
        return fails(429, headers=headers) if call.number == 1 else says("Yes")

    server.script = script
    assert ask().text == "Yes"
    assert server.calls[1].at - server.calls[0].at >= 0.4


def test_calls_at_once_and_calls_a_minute_are_limited(transactional_db, ask, server):
    server.script = lambda call: says("Yes", delay=0.1)
    ask(*"abcdefgh", concurrency=3)
    assert server.most_inside <= 3
    start = time.monotonic()
    ask(*"abcde", rate_limit=300)
    assert time.monotonic() - start >= 0.8


@pytest.mark.parametrize(
    "response",
    [
        says("Paris", reasoning_content="Hm"),
        says("Paris", reasoning="Hm"),
        says("<think>Hm</think>\n\nParis"),
        says("Hm</think>Paris"),
        stream(delta(reasoning_content="Hm"), delta(content="Par"), delta("stop", content="is")),
    ],
)
def test_reasoning_is_kept_apart(ask, server, response):
    server.script = lambda call: response
    reply = ask()
    assert (reply.status, reply.text, reply.reasoning) == ("ok", "Paris", "Hm")


def test_streaming_is_an_option(ask, server):
    usage = {"choices": [], "usage": {"prompt_tokens": 7, "completion_tokens": 3}}
    server.script = lambda call: stream(delta("stop", content="巴黎\u2028"), usage)
    assert ask(stream=True).output_tokens == 3
    ask()
    assert [call.body.get("stream") for call in server.calls] == [True, None]


def test_presets_shape_the_request(ask, server):
    for preset in ("openai", "ollama", "zhipu"):
        ask(preset=preset)
    openai, ollama, zhipu = (call.body for call in server.calls)
    assert (openai["max_completion_tokens"], "max_tokens" in openai) == (50, False)
    assert (ollama["max_tokens"], ollama["temperature"]) == (50, 0)
    assert (zhipu["temperature"], zhipu["do_sample"]) == (0.01, False)


def test_a_field_that_one_model_refuses_is_sent_otherwise_from_then_on(ask, server):
    def script(call):
        if "max_tokens" in call.body:
            return fails(400, "'max_tokens' is not supported. Use 'max_completion_tokens'.")
        if "temperature" in call.body:
            return fails(400, "'temperature' does not support 0", code="unsupported_value")
        return says("Yes")

    server.script = script
    assert [reply.text for reply in ask("a", "b", concurrency=1)] == ["Yes", "Yes"]
    assert server.calls[-1].body["max_completion_tokens"] == 50


def test_a_prompt_that_the_server_would_shorten_is_not_sent(ask, server):
    (reply,) = ask("word " * 100, context=20)
    assert (reply.status, server.calls) == ("failed", [])
