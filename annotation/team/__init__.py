"""Members, their progress, and the project's policy."""
