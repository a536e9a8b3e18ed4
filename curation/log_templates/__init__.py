"""The prompts into which a service pastes its users' words, and reading past them."""
