from dataclasses import dataclass, field
from typing import Any, TypeGuard

from curation.readers.columns import plain_name


@dataclass
class PublishedRow:
    """A row on its way from a benchmark's own layout to the fields of a kind."""

    question: str
    reference: Any
    reference_column: str
    # The columns that nothing has used yet.
    others: dict[str, Any]
    # Empty while neither the user nor the row's layout has said.
    kind: str
    # The kinds' fields. None stands for one that the user left out.
    fields: dict[str, Any]
    source_id: Any = None
    # What the user should know about how it was read. Each is a sentence with no full stop.
    notes: list[str] = field(default_factory=list)

    def column(self, *names: str) -> str:
        """The first of these columns that is unused and not empty."""
        filled = {plain_name(name): name for name, cell in self.others.items() if has_value(cell)}
        for name in map(plain_name, names):
            if name in filled:
                return filled[name]
        return ""

    def take(self, *names: str) -> Any:
        """The value of that column, which then counts as used."""
        column = self.column(*names)
        return self.others.pop(column) if column else None

    def find_reference(self, *names: str) -> None:
        column = self.column(*names)
        if column and not has_value(self.reference):
            self.reference = self.others.pop(column)
            self.reference_column = column


def has_value(cell: Any) -> bool:
    if isinstance(cell, str):
        return bool(cell.strip())
    return cell not in (None, [], {})


def is_texts(value: Any) -> TypeGuard[list[str]]:
    return isinstance(value, list) and all(isinstance(entry, str) for entry in value)
