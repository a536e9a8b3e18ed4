"""How templates write scores."""
