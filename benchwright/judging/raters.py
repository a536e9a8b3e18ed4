"""The names of raters that are no model."""

from benchwright.judging import builtin

# The mean of people. Each person's own ratings are under `person(name)`.
HUMAN = "human"
PERSON = f"{HUMAN}:"


def person(name: str) -> str:
    return PERSON + name


def is_people(rater: str) -> bool:
    return rater == HUMAN or rater.startswith(PERSON)


def is_reserved(name: str) -> bool:
    return name == builtin.NAME or is_people(name)
