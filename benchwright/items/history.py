"""The messages before a question: a system prompt, earlier turns, tool calls and their results.

A tool call is text in the assistant's message, so that any model can be sent it, with no tools.
"""

import re
from collections.abc import Iterable, Mapping

from benchwright.errors import Refused
from benchwright.items.messages import Message, Messages
from benchwright.notices import Notice
from benchwright.text import storable

# Each has a `role` and a `content`. The oldest comes first.
History = list[dict[str, str]]

SYSTEM = "system"
USER = "user"
ASSISTANT = "assistant"
TOOL = "tool"
ROLES = (SYSTEM, USER, ASSISTANT, TOOL)

MAX_MESSAGES = 1000
MAX_CHARACTERS = 1_000_000
TOOL_CALL = "[Tool call]"

_TOOL_RESULT = "[Tool result]"
_HEADINGS = {
    "en": ("The conversation so far:", "The user's newest message, which is the one to answer:"),
    "zh": ("此前的对话：", "用户最新的消息，即需要回答的内容："),
}
_MESSAGE_TAG = re.compile(r"<(?=\s{0,3}/?\s{0,3}message\b)", re.IGNORECASE)


def message(role: str, content: str) -> dict[str, str]:
    return {"role": role, "content": content}


def tidy_history(messages: Iterable[Mapping[str, str]]) -> History:
    """The history as it is stored, with no empty message. Raises `Refused`."""
    history = []
    for each in messages:
        if each["role"] not in ROLES:
            raise Refused(Notice("A message's role is one of %(roles)s.", roles=", ".join(ROLES)))
        if each["content"].strip():
            history.append(message(each["role"], storable(each["content"])))
    if len(history) > MAX_MESSAGES:
        raise Refused(
            Notice("The history has more than %(most)s messages.", most=f"{MAX_MESSAGES:,}")
        )
    if sum(len(each["content"]) for each in history) > MAX_CHARACTERS:
        raise Refused(
            Notice("The history is longer than %(most)s characters.", most=f"{MAX_CHARACTERS:,}")
        )
    return history


def as_messages(history: History, question: str) -> Messages:
    """What a chat model is sent.

    Servers refuse a tool's message that answers no declared call, so a result goes as the user's.
    It is joined to a user's message next to it, since many chat templates want roles to alternate.
    """
    messages: list[Message] = []
    last_role = ""
    for each in [*history, message(USER, question)]:
        role = each["role"]
        text = f"{_TOOL_RESULT} {each['content']}" if role == TOOL else each["content"]
        if {last_role, role} in ({TOOL}, {TOOL, USER}):
            text = f"{messages.pop().content}\n\n{text}"
        messages.append(Message(USER if role == TOOL else role, text))
        last_role = role
    return Messages(messages)


def as_text(history: History, question: str, language: str) -> str:
    """The conversation and its question as one text, for a prompt that quotes them."""
    if not history:
        return question
    before, newest = _HEADINGS[language]
    quoted = [_quoted(each["role"], each["content"]) for each in history]
    return "\n".join([before, *quoted, "", newest, _quoted(USER, question)])


def _quoted(role: str, text: str) -> str:
    # Or a message could close its own tag, and put words in another speaker's mouth.
    return f'<message role="{role}">\n{_MESSAGE_TAG.sub("‹", text)}\n</message>'
