"""Declaring a stage once, for its page, its API route and its command."""
