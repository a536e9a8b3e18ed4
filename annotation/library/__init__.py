"""A project's own sources, and finding passages in them to quote."""
