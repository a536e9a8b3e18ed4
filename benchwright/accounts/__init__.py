"""Users, their passwords and tokens, and signing in."""
