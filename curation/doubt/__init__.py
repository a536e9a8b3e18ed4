"""How doubtful each reference is, from the panel's votes and the checks."""
