"""From verified queries to releases, and the files that others read."""
