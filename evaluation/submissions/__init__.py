"""Files of answers that others send in."""
