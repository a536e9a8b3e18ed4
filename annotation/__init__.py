"""People write and verify references."""
