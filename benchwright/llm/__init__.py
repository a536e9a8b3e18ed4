"""Calling a language model, on a server or in this process."""
