"""The `evaluate` stage: models answer, and a judge scores."""
