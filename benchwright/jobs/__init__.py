"""Long work that can be followed, cancelled and resumed, and the workers that do it."""
