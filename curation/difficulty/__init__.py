"""Scoring queries by how a panel of models does on them, and keeping the hardest."""
