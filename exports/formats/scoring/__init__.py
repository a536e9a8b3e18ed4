"""Scorers that run in a consumer's tool, where Benchwright is not installed.

`exports.formats.shipping` copies them into an export, with every module that they import.
"""
