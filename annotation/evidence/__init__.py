"""The quotes behind a reference, and the pages that they cite."""
