"""Finding, listing, dropping and restoring queries."""
