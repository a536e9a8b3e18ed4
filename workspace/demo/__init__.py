"""Sample projects, built by the same actions that a team would call."""
