"""Stored releases: their items, data cards, exports and withdrawal."""
