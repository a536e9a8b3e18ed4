import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchwright.errors import Refused
from curation.ingest.chats.shapes import CHAT_COLUMNS
from tests.curation.test_readers import delimited, parquet, questions, read, reading
from tests.support import chat

MESSAGES = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "one"},
    {"role": "assistant", "content": "reply"},
    {"role": "user", "content": "two"},
]
PARTS = [
    {"role": "user", "content": [{"type": "image_url", "image_url": {"url": "x"}}]},
    {"role": "user", "content": [{"type": "text", "text": "one"}, {"type": "file", "file": {}}]},
    {"role": "assistant", "content": None},
    {"role": "user", "content": [{"type": "input_text", "text": "two"}]},
]


def chatgpt_node(parent, role, text, **metadata):
    content = {"content_type": "text", "parts": [{"content_type": "image_asset_pointer"}, text]}
    return {
        "parent": parent,
        "message": {"author": {"role": role}, "content": content, "metadata": metadata},
    }


WEBUI = {
    "currentId": "d",
    "messages": {
        "x": {"parentId": None, "role": "user", "content": "an abandoned edit"},
        "d": {"parentId": "b", "role": "user", "content": "two"},
        "a": {"parentId": None, "role": "user", "content": "one"},
        "b": {"parentId": "a", "role": "assistant", "content": "reply"},
    },
}
SHAPES = {
    "openai": {"messages": MESSAGES},
    "parts": {"messages": PARTS},
    "batch": {"custom_id": "1", "url": "/v1/chat/completions", "body": {"messages": MESSAGES}},
    "responses": {"input": PARTS},
    "sharegpt": {
        "conversations": [
            {"from": speaker, "value": text}
            for speaker, text in [
                ("gpt", "reply"),
                ("human", "one"),
                ("observation", "x"),
                ("human", "two"),
            ]
        ]
    },
    "wildchat": {"conversation_hash": "h", "conversation": MESSAGES},
    "fastchat": {"turns": ["one", "two"]},
    "chatgpt": {
        "current_node": "d",
        "mapping": {
            "root": {"parent": None, "message": None},
            "x": chatgpt_node("root", "user", "an abandoned edit"),
            "h": chatgpt_node("root", "user", "profile", is_visually_hidden_from_conversation=True),
            "d": chatgpt_node("b", "user", "two"),
            "a": chatgpt_node("h", "user", "one"),
            "b": chatgpt_node("a", "assistant", "reply"),
        },
    },
    "open webui": {"chat": {"history": WEBUI}},
    "legacy open webui": {"history": WEBUI, "messages": []},
    "langfuse": {
        "trace_id": "t",
        "type": "GENERATION",
        "input": json.dumps({"messages": MESSAGES}),
    },
    "litellm": {"messages": {}, "proxy_server_request": {"messages": MESSAGES}},
    "beside a system prompt": {"prompt": "Be brief.", "messages": MESSAGES},
    "pandas": {"messages": repr(MESSAGES)},
    "a list as the prompt": {"prompt": MESSAGES},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_requests_last_turn_is_the_query_and_an_option_chooses_otherwise(shape):
    row = SHAPES[shape]
    cells = {
        key: value if isinstance(value, str) else json.dumps(value) for key, value in row.items()
    }
    for content in (json.dumps(row), json.dumps([row], indent=1), delimited(",", "utf-8")([cells])):
        (first,) = read(content, turns="first")
        (last,) = read(content, turns="last")
        assert (first.content.question, last.content.question) == ("one", "two")
        assert {"role": "user", "content": "one"} in last.content.history
        assert "reply" not in str(last.metadata)
        assert read(content, turns="all") == [first, last]
        # FastChat's file has no replies, so its later turns cannot be asked.
        assert read(content) == [first if shape == "fastchat" else last]


def test_alpaca():
    row = {
        "instruction": "Add.",
        "input": "1 2",
        "output": "3",
        "text": "x",
        "history": [["Hi?", "Hi."]],
    }
    assert (read(json.dumps(row))[0].content.reference, questions(json.dumps(row))) == (
        "",
        ["Add.\n1 2"],
    )
    assert questions(json.dumps(row), all_turns=True) == ["Hi?", "Add.\n1 2"]


def test_time_and_language_are_kept():
    row = {"conversation_id": "c", "conversation": MESSAGES, "language": "English", "timestamp": 5}
    (query,) = read(parquet([row]))
    assert query.source_id == "c"
    assert query.metadata == {"language": "English", "timestamp": "5", "turn": "2"}


def test_rows_with_no_user_turn_are_rejected():
    rows = [
        {"trace_id": "t", "type": "GENERATION", "input": "plain"},
        {"trace_id": "t", "type": "GENERATION", "input": '"encoded"'},
        {"trace_id": "t", "type": "GENERATION", "input": ""},
        {"trace_id": "t", "type": "SPAN", "input": "a step"},
        {"url": "/v1/embeddings", "body": {"input": "a document"}},
        {"messages": MESSAGES[:1]},
        {"messages": {}, "proxy_server_request": {}},
        {"role": "assistant", "content": "reply"},
    ]
    assert questions("\n".join(map(json.dumps, rows))) == ["plain", "encoded", "", 4, 5, 6, 7, 8]


KEYS = st.sampled_from(
    [
        *CHAT_COLUMNS,
        "role",
        "content",
        "parts",
        "type",
        "parent",
        "current_node",
        "currentId",
        "trace_id",
        *("args", "kwargs", "lc", "id", "data", "tools", "tool_calls", "system", "key", "value"),
    ]
)
VALUES = st.recursive(
    st.sampled_from([None, True, 1, "", "user", "parent", "tool_result", "tool_use", "image"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=12,
)


@given(st.dictionaries(KEYS, VALUES, min_size=1))
def test_a_malformed_chat_is_rejected_or_refused(row):
    try:
        outcome = len(read(json.dumps(row)))
    except Refused:
        outcome = 1
    assert outcome == 1


def said(row, **options):
    """The history and the question of a row's one query, as pairs of a role and a text."""
    (query,) = read(json.dumps(row), **options)
    return [
        *((each["role"], each["content"]) for each in query.content.history),
        query.content.question,
    ]


def test_a_finished_conversation_gives_its_first_turn_that_is_more_than_a_greeting():
    row = {"messages": chat("hi", "Hello!", "Prove it.", "Done.", "Thanks", "Welcome.")}
    assert said(row) == [("user", "hi"), ("assistant", "Hello!"), "Prove it."]
    # What a call was sent may end with the start of the reply.
    assert said({"body": {"messages": chat("one", "reply", "two", "Sure,")}})[-1] == "two"


CALL = {"name": "track", "arguments": '{"id": "a"}'}
TOOL_LOGS = {
    "openai": {
        "tools": [{"type": "function", "function": {"name": "track"}}],
        "messages": [
            *chat("Where?", system="Help."),
            {"role": "assistant", "content": None, "tool_calls": [{"function": CALL}]},
            {"role": "tool", "content": "Oslo"},
            *chat("When?"),
        ],
    },
    "responses": {
        "body": {
            "instructions": "Help.",
            "tools": [{"type": "function", "name": "track"}],
            "input": [
                *chat("Where?"),
                {"type": "reasoning", "summary": []},
                {"type": "function_call", **CALL},
                {"type": "function_call_output", "output": "Oslo"},
                *chat("When?"),
            ],
        }
    },
    "anthropic": {
        "system": [{"type": "text", "text": "Help."}],
        "tools": [{"name": "track"}],
        "messages": [
            *chat("Where?"),
            {
                "role": "assistant",
                "content": [
                    {"type": "thinking", "thinking": "Hm."},
                    {"type": "tool_use", "name": "track", "input": {"id": "a"}},
                ],
            },
            {
                "role": "user",
                "content": [
                    {"type": "tool_result", "content": [{"type": "text", "text": "Oslo"}]},
                    {"type": "text", "text": "When?"},
                ],
            },
        ],
    },
    "gemini": {
        "request": {
            "system_instruction": {"parts": [{"text": "Help."}]},
            "tools": [{"functionDeclarations": [{"name": "track"}]}],
            "contents": [
                {"parts": [{"text": "Where?"}]},
                {
                    "role": "model",
                    "parts": [
                        {"text": "Hm.", "thought": True},
                        {"functionCall": {"name": "track", "args": {"id": "a"}}},
                    ],
                },
                {"role": "user", "parts": [{"functionResponse": {"response": "Oslo"}}]},
                {"role": "user", "parts": [{"text": "When?"}]},
            ],
        }
    },
    "opentelemetry": {
        "attributes": [
            {"key": key, "value": {"stringValue": json.dumps(value)}}
            for key, value in {
                "gen_ai.system_instructions": [{"type": "text", "content": "Help."}],
                "gen_ai.tool.definitions": [{"type": "function", "name": "track"}],
                "gen_ai.input.messages": [
                    {"role": "user", "parts": [{"type": "text", "content": "Where?"}]},
                    {"role": "assistant", "parts": [{"type": "tool_call", **CALL}]},
                    {"role": "tool", "parts": [{"type": "tool_call_response", "response": "Oslo"}]},
                    {"role": "user", "parts": [{"type": "text", "content": "When?"}]},
                ],
            }.items()
        ]
    },
    "langsmith": {
        "run_type": "llm",
        "extra": {"invocation_params": {"tools": [{"function": {"name": "track"}}]}},
        "inputs": {
            "messages": [
                [
                    {"lc": 1, "id": ["messages", "SystemMessage"], "kwargs": {"content": "Help."}},
                    ["human", "Where?"],
                    {"type": "ai", "data": {"content": "", "tool_calls": [CALL]}},
                    {"type": "tool", "content": "Oslo"},
                    {"type": "human", "content": "When?"},
                ]
            ]
        },
    },
}


@pytest.mark.parametrize("shape", TOOL_LOGS)
def test_a_system_prompt_tool_calls_and_their_results_are_history(shape):
    assert said(TOOL_LOGS[shape]) == [
        ("system", "Help."),
        ("user", "Where?"),
        ("assistant", '[Tool call] track({"id": "a"})'),
        ("tool", "Oslo"),
        "When?",
    ]
    (query,) = read(json.dumps(TOOL_LOGS[shape]))
    assert query.tools == ["track"]
    assert "Help." not in str(query.metadata)


def test_a_call_that_ends_on_a_tools_result_asks_the_users_last_turn():
    messages = [*chat("one", "reply", "two", "[call]"), {"role": "tool", "content": "42"}]
    assert said({"messages": messages}) == [("user", "one"), ("assistant", "reply"), "two"]


@pytest.mark.parametrize(
    "extra",
    [
        {"content": [{"type": "input_audio", "input_audio": {}}]},
        {"content": [{"type": "document", "source": {}}]},
        {"parts": [{"inlineData": {"mimeType": "image/png"}}]},
        {"parts": [{"type": "uri", "modality": "image"}]},
        {"content": "Look.", "images": ["iVBOR"]},
        {"content": "Look.", "attachments": [{"file_name": "a.pdf"}]},
    ],
)
def test_an_attachment_counts_from_its_turn_on(extra):
    messages = [*chat("one", "reply"), {"role": "user", **extra}, *chat("x", "I see.", "two")[1:]]
    first, *_between, last = read(json.dumps({"messages": messages}), turns="all")
    assert (first.has_attachment, last.has_attachment) == (False, True)
    assert [each["role"] for each in last.content.history] == ["user", "assistant"] * 2


def test_a_history_beside_a_bare_question():
    earlier = [("user", "one"), ("assistant", "reply"), "two"]
    assert said({"query": "two", "history": [["one", "reply"]]}) == earlier
    assert said({"question": "two", "messages": chat("one", "reply", "two", "answer")}) == earlier
    assert said({"question": "two", "System prompt": "Help."}) == [("system", "Help."), "two"]
    # These may be anything, unless the user says so.
    row = {"question": "two", "history": "Smoker since 1990.", "system": "CRM"}
    assert said(row) == ["two"]
    assert said(row, columns={"history": "system"}) == [("system", "CRM"), "two"]
    assert said({"messages": MESSAGES}, columns={"history": ""}) == ["two"]


def test_what_could_not_be_read_as_it_was_meant_is_noted():
    (raw,) = read(json.dumps({"traceId": "t", "input": '{"form": {"body": "Why?"}}'}))
    assert "raw JSON" in raw.notes[0]
    (apart,) = read(json.dumps({"question": "Why?", "messages": chat("Other words")}))
    assert "--map history=" in apart.notes[0]
    assert not read(json.dumps({"question": "{x | x > 0} is open?"}))[0].notes


def test_a_history_past_the_limits_rejects_its_row():
    rows = [chat(*["word"] * 1003), chat("a" * 600_000, "b" * 600_000, "Why?"), chat("Why?")]
    assert questions("\n".join(json.dumps({"messages": row}) for row in rows)) == [1, 2, "Why?"]


@pytest.mark.parametrize(
    "row",
    [
        {"call_type": "aspeech", "proxy_server_request": {"input": "Read this aloud."}},
        {"url": "/v1/images/generations", "body": {"prompt": "a fox"}},
        {"run_type": "retriever", "inputs": {"query": "fox"}},
        {"run_type": "chain", "parent_run_id": "r", "inputs": {"input": "fox"}},
        {"attributes": {"gen_ai.operation.name": "embeddings"}},
        {"traceId": "t", "type": "EMBEDDING", "input": "fox"},
    ],
)
def test_a_call_that_is_no_chat_is_rejected_as_that(row):
    (rejected,) = reading(json.dumps(row))
    assert "not a chat" in rejected.reason
