from enum import StrEnum


class Difference(StrEnum):
    """A reason not to merge two texts, however close their vectors are."""

    # These are certain, so no person is asked.
    LANGUAGE = "language"
    NUMBER = "number"
    SYMBOL = "symbol"
    # These rest on rules of thumb.
    NEGATION = "negation"
    NAME = "name"
    ORDER = "order"
    WORDS = "words"
    LENGTH = "length"
