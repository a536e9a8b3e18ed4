"""Changing or adding a query outside a task, and trying it out."""
