"""The `builtin` judge: a small scorer that runs on any processor.

Only its names are here. `scoring` loads numpy, which most commands do without.
"""

NAME = "builtin"
# Part of each rating's key: raise it when scores change, and stored ones are made again.
VERSION = 4
MAX_SCORE = 10.0
