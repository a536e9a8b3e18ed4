"""The queue of the most doubtful references, in work or in a release."""
