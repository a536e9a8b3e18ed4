"""What can be wrong with a reference or its evidence."""
