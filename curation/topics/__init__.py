"""Grouping queries by subject."""
