"""Known faults in released items, and whether they are mended."""
