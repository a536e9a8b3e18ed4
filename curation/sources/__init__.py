"""Uploaded files, the count of their rows, and undoing an import."""
