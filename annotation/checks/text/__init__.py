"""The reading of prose that the checks rest on: words, numbers and form."""
