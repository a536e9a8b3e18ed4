"""Doing a task: the queue, the editor, autosave, comments and verdicts."""
