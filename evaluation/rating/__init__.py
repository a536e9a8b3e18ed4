"""People rate models' answers."""
