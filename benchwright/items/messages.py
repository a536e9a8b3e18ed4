"""What a model is sent: a list of messages."""

from dataclasses import asdict, dataclass, replace


@dataclass(frozen=True)
class Message:
    # As chat APIs name it: system, user, assistant or tool.
    role: str
    content: str


class Messages(tuple[Message, ...]):
    """The oldest comes first, and the model answers the last."""

    @classmethod
    def from_user(cls, text: str) -> "Messages":
        return cls([Message("user", text)])

    @property
    def text(self) -> str:
        """All of their words, such as for counting tokens."""
        return "\n\n".join(message.content for message in self)

    @property
    def script(self) -> str:
        """One text that says who speaks, for a model that cannot take several messages."""
        if len(self) == 1:
            return self.text
        lines = [f"{message.role.capitalize()}: {message.content}" for message in self]
        return "\n\n".join([*lines, "Assistant:"])

    def as_dicts(self) -> list[dict[str, str]]:
        """As chat APIs and chat templates take them."""
        return [asdict(message) for message in self]

    def compact(self) -> str | list[dict[str, str]]:
        """The bare text of a user's only message, or else the list.

        The keys of stored replies are made of this, so a change would have them paid for again.
        """
        if len(self) == 1 and self[0].role == "user":
            return self[0].content
        return self.as_dicts()

    def with_paragraph(self, text: str) -> "Messages":
        """The same messages, with the text at the end of the last one."""
        *earlier, last = self
        return Messages([*earlier, replace(last, content=f"{last.content}\n\n{text}")])

    def with_system_prompt(self, text: str) -> "Messages":
        """It goes before their own, in one message, as many chat templates take only one."""
        text = text.strip()
        if not text:
            return self
        first, *later = self
        if first.role == "system":
            return Messages([Message("system", f"{text}\n\n{first.content}"), *later])
        return Messages([Message("system", text), *self])
