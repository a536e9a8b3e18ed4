"""The language models that an administrator has added, and their limits."""
