"""Writing all data to one file, and restoring it."""
