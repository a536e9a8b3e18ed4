"""References that are known to be right or flawed, by which verifiers' care is measured."""
