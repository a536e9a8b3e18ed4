"""Deciding whether a candidate model may take a baseline's place."""
