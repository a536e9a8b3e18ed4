"""Taxonomies, people's labels, and the classifier that learns from them."""
