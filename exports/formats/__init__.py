"""Export formats. Each is a function that writes a release's items into a folder."""

from exports.formats import alignbench
from exports.formats.item import Item

FORMATS = {"alignbench": alignbench.write}
DEFAULT_FORMAT = "alignbench"

__all__ = ["DEFAULT_FORMAT", "FORMATS", "Item"]
