"""Removing a query's words from wherever they are, and purging originals."""
