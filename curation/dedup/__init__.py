"""Merging queries that ask the same, and finding those that another file has."""
