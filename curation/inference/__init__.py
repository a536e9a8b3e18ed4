"""Requests to models as stages make them: stored replies, budgets, prompts and judges."""
