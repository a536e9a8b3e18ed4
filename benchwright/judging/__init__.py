"""Prompts for judges, the reading of their verdicts, and the builtin scorer."""
