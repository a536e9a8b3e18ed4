"""One call to a server, and all that can go wrong with it."""

import json
import os
import socket
import time
from contextlib import closing
from dataclasses import replace
from email.utils import formatdate

import pytest

from benchwright import hub
from benchwright.errors import Refused
from benchwright.items.messages import Message, Messages
from benchwright.jobs.machine import model_checks
from benchwright.jobs.registry import Queue
from benchwright.llm.calling import Caller
from benchwright.llm.endpoint import Endpoint
from benchwright.llm.presets import GENERIC, PRESETS
from benchwright.llm.remote import ModelUnusable
from benchwright.llm.replies import ChatRequest
from benchwright.model_settings.pacing import reserve_call, unshared
from tests.model_server import Response, SocksProxy, fails, google_fails, says, thinks


def request_of(prompt):
    return ChatRequest(Messages.from_user(prompt) if isinstance(prompt, str) else prompt)


@pytest.fixture
def ask(server):
    def call(*prompts, preset="", **settings):
        usual = {"key_env": "", "max_tokens": 50, "context": None, "temperature": 0, "retries": 2}
        usual |= {"stream": False, "extra_body": {}, "concurrency": 4, "rate_limit": None}
        endpoint = Endpoint(
            "m", server.url, "m", preset=PRESETS.get(preset, GENERIC), deadline=5, **usual
        )
        with closing(Caller(replace(endpoint, **settings), reserve_call, unshared)) as caller:
            futures = [caller.submit(request_of(prompt)) for prompt in prompts or ["Hi?"]]
            replies = [future.result() for future in futures]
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
    ("ollama", fails(503)),
    ("", google_fails(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota.")),
    ("", google_fails(503, "UNAVAILABLE", "Overloaded.", "odd", {"retryDelay": "soon"})),
    ("", fails(402, "Too many calls in flight.", {"Retry-After": 0}, code=402)),
    ("", fails(200, code=429)),
    ("", Response({"choices": [{"text": "Not a chat", "finish_reason": "stop"}]})),
    ("", Response(b"<html>Bad gateway</html>", 502)),
    ("", Response(b'{"choices": [{"mess')),
    ("", Response({"choices": []})),
    ("", Response([1])),
    ("", Response({"error": {"message": "Overloaded"}})),
    ("", Response(b"", drop=True)),
    *(
        ("", says("Half", end))
        for end in ("network_error", "insufficient_system_resource", "abort", "error")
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
    ("filtered", fails(400, "Content Exists Risk", code="invalid_request_error")),
    ("filtered", Response({"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]})),
    ("filtered", stream({"choices": [{"finish_reason": "content_filter: SAFETY"}]})),
    ("cut_off", Response({"choices": [{"finish_reason": "length"}]})),
    ("failed", google_fails(400, "INVALID_ARGUMENT", "The request has an invalid argument.")),
    ("too_long", fails(400, "The maximum context length is 90 tokens. You have 95 input tokens.")),
    ("too_long", fails(400, "prompt is too long: 210000 tokens > 200000 maximum")),
    ("too_long", fails(400, code=400, type="exceed_context_size_error")),
    ("too_long", says("Half", "model_context_window_exceeded")),
    ("failed", says("Half", "repetition")),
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
    ("credit", "", fails(400, "Your credit balance is too low.", type="invalid_request_error")),
    ("credit", "", fails(200, code=402)),
    ("wants a key", "", fails(401)),
    ("key .HTTP 400, INVALID_ARG", "", google_fails(400, "INVALID_ARGUMENT", "API key not valid.")),
    ("wait of 900 s", "", google_fails(429, "RESOURCE_EXHAUSTED", "No.", {"retryDelay": "900s"})),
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
    with pytest.raises(ModelUnusable, match=words):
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
    with pytest.raises(ModelUnusable, match="wants a key"):
        ask()


def test_a_long_prompt_that_the_server_quotes_changes_no_setting(ask, server):
    server.script = lambda call: fails(400, f"Cannot read: {call.prompt}")
    ask("What is the temperature? " * 30 + "Say.")
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    "words", ["credit balance is too low", "API key not valid", "high risk", "max_tokens too large"]
)
def test_a_quoted_prompt_is_not_taken_for_the_servers_own_words(ask, server, words):
    server.script = lambda call: fails(400, f"Cannot read: {call.prompt}")
    (reply,) = ask(f"What does “{words}” mean?")
    assert (reply.status, len(server.calls)) == ("failed", 1)


def test_thinking_is_counted_once_wherever_the_server_reports_it(ask, server):
    thinking = {"completion_tokens_details": {"reasoning_tokens": 300}}
    usages = {
        "in the total alone": {"completion_tokens": 10, "total_tokens": 330},
        "in the completion": {"completion_tokens": 310, "total_tokens": 330, **thinking},
        "in the total and the details": {"completion_tokens": 10, "total_tokens": 330, **thinking},
        "in the details alone": {"completion_tokens": 10, **thinking},
        "in the completion, with no total": {"completion_tokens": 310, **thinking},
        "with no completion": {"total_tokens": 330},
        "with a total that is too low": {"completion_tokens": 310, "total_tokens": 5},
        "with a total that is no number": {"completion_tokens": 310, "total_tokens": "many"},
    }

    def script(call):
        usage = {"prompt_tokens": 20, **usages[call.prompt]}
        if call.body.get("stream"):
            return stream(delta("stop", content="Yes"), {"choices": [], "usage": usage})
        return Response({**says("Yes").body, "usage": usage})

    server.script = script
    for reply in [*ask(*usages), *ask(*usages, stream=True)]:
        assert (reply.status, reply.input_tokens, reply.output_tokens) == ("ok", 20, 310)
    server.script = lambda call: thinks("Yes", 300, "abort" if call.number == 1 else None)
    reply = ask()
    assert (reply.status, reply.output_tokens) == ("ok", 620)


# Each is a server's refusal of a cap, and the cap with which a prompt of 100 tokens gets through.
TOO_LARGE = [
    (
        "'max_tokens' or 'max_completion_tokens' is too large: {cap}. This model's maximum context "
        "length is 4096 tokens and your request has 100 input tokens ({cap} > 4096 - 100).",
        3996,
    ),
    (
        "This model's maximum context length is 4096 tokens. However, you requested more tokens "
        "(100 in the messages, {cap} in the completion).",
        3996,
    ),
    (
        "This model's maximum context length is 4096 tokens. However, you requested {cap} output "
        "tokens and your prompt contains at least {least} input tokens.",
        3971,
    ),
    ("max_tokens is too large: {cap}. This model supports at most 3000 completion tokens.", 3000),
    ("Invalid max_tokens value, the valid range of max_tokens is [1, 3000]", 3000),
    ("max_tokens is too large for the context.", 2048),
]


@pytest.mark.parametrize(("complaint", "fitting"), TOO_LARGE)
def test_a_cap_that_the_server_has_no_room_for_is_lowered(ask, server, complaint, fitting):
    def script(call):
        cap = call.body["max_tokens"]
        if call.prompt == "long" and cap > 3996:
            return fails(400, complaint.format(cap=cap, least=4097 - cap), code=400)
        return says("Half", "length")

    server.script = script
    long, short = ask("long", "short", max_tokens=4096, retries=0)
    cap = min(call.body["max_tokens"] for call in server.calls)
    assert cap == fitting
    assert f"cap of {cap} tokens. The server has no room for the 4096" in long.reason
    assert short.reason == "The reply reached the cap of 4096 tokens."


def test_lowering_the_cap_comes_to_an_end(ask, server):
    server.script = lambda call: fails(400, "max_tokens is too large.")
    assert "too large" in ask(max_tokens=128).reason
    assert [call.body["max_tokens"] for call in server.calls] == [128, 64, 32, 16]


def test_blank_lines_do_not_hold_off_the_deadline(ask, server):
    server.script = lambda call: Response(b"", hang=True)
    reply = ask(deadline=0.3)
    assert (reply.status, reply.reason) == ("failed", "No reply within 0.3 s.")


@pytest.mark.parametrize("header", ["Retry-After", "retry-after-ms", "date", "body", "402"])
def test_retry_after_is_honoured(ask, server, header):
    def script(call):
        headers = {header: {"Retry-After": "0.4", "retry-after-ms": 400}.get(header)}
        if header == "date":
            headers = {"Retry-After": formatdate(time.time() + 1.5, usegmt=True)}
        if call.number > 1:
            return says("Yes")
        if header == "body":
            return google_fails(429, "RESOURCE_EXHAUSTED", "No.", {}, {"retryDelay": "0.4s"})
        if header == "402":
            return fails(402, headers={"Retry-After": "0.4"})
        return fails(429, headers=headers)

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
    assert (reply.status, server.calls) == ("too_long", [])


# Only the proxy is asked for this host.
FAR_URL = "http://models.invalid/v1"


@pytest.fixture
def set_proxy(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    return lambda url: monkeypatch.setenv("ALL_PROXY", url)


def proxy_signs():
    return [sign[1:] for sign in model_checks([Queue.EMBEDDING]) if sign.name == "proxy"]


def test_a_socks_proxy_carries_calls_to_other_hosts(ask, server, set_proxy):
    with SocksProxy(server.server_port) as proxy:
        for scheme in ("socks5", "socks5h", "socks"):
            set_proxy(f"{scheme}://{proxy.address}/")
            assert ask(url=FAR_URL).text == "OK"
        assert ask().text == "OK"
        assert proxy.hosts == ["models.invalid"] * 3
        assert proxy_signs() == [("ok", "ALL_PROXY")]
    reason = ask(url=FAR_URL).reason
    assert reason.startswith("The server cannot be reached through the proxy in ALL_PROXY")
    assert proxy_signs()[0][0] == "warning"


def test_a_proxy_that_refuses_the_login_stops_the_calls(ask, server, set_proxy):
    with SocksProxy(server.server_port, login=("ann", "p@ss")) as proxy:
        set_proxy(f"socks5://ann:p%40ss@{proxy.address}")
        assert ask(url=FAR_URL).text == "OK"
        server.script = lambda call: fails(407)
        for url in (
            f"socks5://ann:wrong@{proxy.address}",
            f"socks5://{proxy.address}",
            f"http://127.0.0.1:{server.server_port}",
        ):
            set_proxy(url)
            with pytest.raises(ModelUnusable, match="proxy in ALL_PROXY refused the login"):
                ask(url=FAR_URL)


def test_a_proxy_that_speaks_no_socks_is_not_waited_for(ask, set_proxy, monkeypatch):
    monkeypatch.setattr("benchwright.llm.transport.CONNECT_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        set_proxy(f"socks5://127.0.0.1:{silent.getsockname()[1]}")
        reason = ask(url=FAR_URL, retries=0, deadline=600).reason
    assert reason.endswith("proxy in ALL_PROXY: It does not answer as SOCKS 5.")


@pytest.mark.parametrize(
    "url",
    ["socks4://ann:secret@127.0.0.1:1", "http://ann:secret@127.0.0.1:port", "http://", "http://[1"],
)
def test_a_proxy_setting_that_cannot_work_is_named(ask, set_proxy, monkeypatch, url):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    set_proxy(url)
    with pytest.raises(Refused, match="proxy in ALL_PROXY cannot be used") as call:
        ask(url=FAR_URL)
    with pytest.raises(Refused, match="proxy in ALL_PROXY cannot be used"):
        hub.files("nobody/nothing", ["config.json"])
    assert "secret" not in str(call.value)
    assert proxy_signs() == [("problem", str(call.value))]
    assert ask().text == "OK"


def test_a_conversation_is_sent_whole(ask, server):
    turns = [("system", "Be brief."), ("user", "Hi"), ("assistant", "Hello"), ("user", "Why?")]
    messages = Messages(Message(*turn) for turn in turns)
    ask(messages.with_paragraph("In one line."))
    sent = [(each["role"], each["content"]) for each in server.calls[0].body["messages"]]
    assert sent == [*turns[:3], ("user", "Why?\n\nIn one line.")]
    assert messages.compact() != Messages.from_user("Why?").compact()
