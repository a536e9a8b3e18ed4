"""Composing, approving and releasing a set."""
