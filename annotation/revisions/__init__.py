"""Adding a person's revision, and showing what each one changed."""
