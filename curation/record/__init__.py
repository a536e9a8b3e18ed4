"""Importing answers and ratings that were made elsewhere."""
