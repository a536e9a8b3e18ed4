import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchwright.errors import Refused
from curation.ingest.chats import CHAT_COLUMNS
from tests.curation.test_readers import delimited, parquet, questions, read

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
def test_the_first_user_turn_is_the_query_and_an_option_takes_them_all(shape):
    row = SHAPES[shape]
    cells = {
        key: value if isinstance(value, str) else json.dumps(value) for key, value in row.items()
    }
    for content in (json.dumps(row), json.dumps([row], indent=1), delimited(",", "utf-8")([cells])):
        (first,) = read(content)
        assert (first.content.question, first.content.reference) == ("one", "")
        assert "reply" not in str(first.metadata)
        every = read(content, all_turns=True)
        assert [turn.content.question for turn in every] == ["one", "two"]
        assert every[0].fingerprint == first.fingerprint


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
    assert (query.source_id, query.metadata) == ("c", {"language": "English", "timestamp": "5"})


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
    ]
)
VALUES = st.recursive(
    st.sampled_from([None, True, 1, "", "user", "parent"]),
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
