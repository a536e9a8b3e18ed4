"""Turning texts into vectors."""

from benchwright.embedding.encoder import Encoder, encoder
from benchwright.embedding.table import TokenTable
from benchwright.embedding.vectors import Vectors, normalise

__all__ = ["Encoder", "TokenTable", "Vectors", "encoder", "normalise"]
