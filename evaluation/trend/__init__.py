"""Models over the versions: their scores on one scale, and what each change came from."""
