"""Making tasks, and letting a curator list, assign and reorder them."""
