"""Making, renaming and archiving projects, giving roles, and reading the audit trail."""
