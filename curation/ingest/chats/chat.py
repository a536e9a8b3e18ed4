"""A conversation, whatever shape its log gave it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from benchwright.items.history import ASSISTANT, SYSTEM, TOOL, USER, History, message
from curation.chatter import is_chatter
from curation.ingest.chats.messages import LoggedMessage

Fields = dict[str, Any]

# The values of `--turns`. With none, it goes by how the row ends.
FIRST = "first"
LAST = "last"
ALL = "all"


@dataclass(slots=True)
class Turn:
    """Something that the user said."""

    text: str
    metadata: Fields = field(default_factory=dict)
    # How many of the chat's messages come before it.
    position: int = 0
    # Whether it, or a message before it, had an image, a file or audio.
    has_attachment: bool = False


@dataclass(slots=True)
class Chat:
    turns: list[Turn]
    # The turn that is the query unless the user chooses. The row's reference belongs to it.
    main: int = 0
    messages: History = field(default_factory=list)
    # Whether the row is one call to a model, and no finished conversation.
    is_request: bool = False
    # The names of the tools that the request offered.
    tools: Sequence[str] = ()
    # The conversation's id, if the row has it under a name that is not known as an id.
    source_id: str = ""
    # What the user should know about how it was read.
    notes: Sequence[str] = ()

    @classmethod
    def of(cls, logged: Sequence[LoggedMessage], is_request: bool = False) -> "Chat":
        logged = _with_last_instruction_first(logged)
        turns: list[Turn] = []
        has_attachment = False
        for position, each in enumerate(logged):
            if each.attachment and each.role != ASSISTANT:
                has_attachment = True
            # A picture alone is no query, but if it came last, an earlier turn is not the request.
            ends_request = bool(turns) and position == len(logged) - 1
            if each.role == USER and (each.text.strip() or ends_request):
                turns.append(Turn(each.content, each.metadata, position, has_attachment))
        chat = cls(turns, messages=[message(each.role, each.content) for each in logged])
        if turns:
            # A tool's result is sent so that the model can go on answering the user's last turn.
            chat.is_request = is_request or logged[-1].role in (USER, TOOL)
            chat.main = len(turns) - 1 if chat.is_request else chat.first_real_turn
        return chat

    @property
    def first_real_turn(self) -> int:
        """The first that is more than a greeting."""
        real = (index for index, turn in enumerate(self.turns) if not is_chatter(turn.text))
        return next(real, 0)

    def choose(self, turns: str) -> Sequence[int]:
        """The indexes of the turns that become queries."""
        if turns == ALL:
            return range(len(self.turns))
        if not turns:
            return [self.main]
        chosen = self.first_real_turn if turns == FIRST else len(self.turns) - 1
        if not self.is_request:
            self.main = chosen
        return [chosen]

    def reply_to(self, turn: Turn) -> str:
        after = turn.position + 1
        return self.messages[after]["content"] if after < len(self.messages) else ""

    def put_first(self, earlier: Sequence[LoggedMessage]) -> None:
        """Add messages that the row keeps apart, such as a system prompt. None becomes a query."""
        self.messages = [*(message(each.role, each.content) for each in earlier), *self.messages]
        has_attachment = any(each.attachment for each in earlier if each.role != ASSISTANT)
        for turn in self.turns:
            turn.position += len(earlier)
            turn.has_attachment |= has_attachment


def _with_last_instruction_first(logged: Sequence[LoggedMessage]) -> Sequence[LoggedMessage]:
    """Some services put a system message after the user's turn. The history must have it."""
    if [each.role for each in logged[-2:]] == [USER, SYSTEM]:
        return [*logged[:-2], logged[-1], logged[-2]]
    return logged
