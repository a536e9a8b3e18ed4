"""The names of the raters that are not language models."""

from benchwright.judging import builtin

# The mean of people. Each person's own ratings are under `person(name)`.
HUMAN = "human"
# The rater of the items that need no judge, whichever judge was chosen.
CHECKER = "checker"
PERSON = f"{HUMAN}:"


def person(name: str) -> str:
    return PERSON + name


def is_people(rater: str) -> bool:
    return rater == HUMAN or rater.startswith(PERSON)


def is_reserved(name: str) -> bool:
    return name in (builtin.NAME, CHECKER) or is_people(name)
