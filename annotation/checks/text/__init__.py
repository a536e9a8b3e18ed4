"""What the checks read in a text. Plain functions, with no Django."""
