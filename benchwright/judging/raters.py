"""The names of raters that are no model."""

from benchwright.judging import builtin

# The mean of people. Each person's own ratings are under `person(name)`.
HUMAN = "human"
# Of the items that a machine can check, whatever the judge.
CHECKER = "checker"
PERSON = f"{HUMAN}:"


def person(name: str) -> str:
    return PERSON + name


def is_people(rater: str) -> bool:
    return rater == HUMAN or rater.startswith(PERSON)


def is_reserved(name: str) -> bool:
    return name in (builtin.NAME, CHECKER) or is_people(name)
