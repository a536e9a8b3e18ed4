"""Scoring models on releases."""
