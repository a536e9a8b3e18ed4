#!/usr/bin/env python
"""The `benchwright` command, run from a checkout."""

from benchwright.cli import main

if __name__ == "__main__":
    main()
