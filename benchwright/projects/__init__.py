"""Making projects, giving roles, and reading the audit trail."""
