"""From a log to the hard questions."""
