"""This app's commands, one in each file."""
