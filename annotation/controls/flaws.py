"""Planting a flaw in a right reference, which a careful verifier can find."""

import random
import re

from benchwright.items.content import ItemContent
from benchwright.items.finals.choices import LETTERS
from benchwright.items.kinds import ITEM_KINDS

# Not part of a word, and not the number of a list's item.
_NUMBER = re.compile(r"(?m)(?<![A-Za-z\d.,\[^_{-])(?!^\d+[.)、]\s*\D)\d+(?:[.,]\d+)*(?![A-Za-z\d])")


def with_flaw(content: ItemContent, chance: random.Random) -> str:
    """The reference with another key or number. Empty if it has neither."""
    if ITEM_KINDS[content.kind].runs_code:
        return ""
    reference = content.reference
    if options := content.payload.get("options"):
        others = [letter for letter in LETTERS[: len(options)] if letter not in reference.upper()]
        return chance.choice(others) if others else ""
    given = set(_NUMBER.findall(content.question))
    numbers = [found for found in _NUMBER.finditer(reference) if found[0] not in given]
    # One that a quote has can be checked without any knowledge.
    quotes = "\n".join(evidence["quote"] for evidence in content.evidences)
    numbers = [found for found in numbers if found[0] in _NUMBER.findall(quotes)] or numbers
    if not numbers:
        return ""
    right = chance.choice(numbers)[0]
    wrong = _another(right, chance)
    # Everywhere, or the reference would give itself away by disagreeing with itself.
    return _NUMBER.sub(lambda found: wrong if found[0] == right else found[0], reference)


def _another(number: str, chance: random.Random) -> str:
    """Of the same shape, and too far off to pass for rounding. A year stays in its century."""
    is_year = len(number) == 4 and number.isdecimal() and "1000" <= number <= "2099"
    at = 3 if is_year else next((at for at, sign in enumerate(number) if sign in "123456789"), 0)
    if len(number) == 2 and "10" <= number <= "31":
        # It may be a month or a day, and must stay a possible one.
        return str(int(number) - chance.choice([2, 3, 4]))
    digit = int(number[at])
    other = chance.choice([each for each in range(1, 10) if 2 <= abs(each - digit) <= 4])
    return f"{number[:at]}{other}{number[at + 1 :]}"
