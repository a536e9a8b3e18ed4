"""What is wrong with an installation, for `doctor` and the status page."""
