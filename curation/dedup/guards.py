"""Rules that stop a merge of two texts, however close their vectors are."""

import re
from collections import Counter
from itertools import combinations, pairwise

from benchwright.text import HAN
from curation.dedup.facts import Difference, certain_difference
from curation.dedup.folding import cased_signs
from curation.dedup.lexicon import CONTRASTS
from curation.dedup.wording import Wording
from curation.dedup.words import QUESTION_WORDS, segment, term, units

# Beyond this many words or Chinese characters, one change hardly moves a vector.
_SHORT = 40
# A paraphrase may add this many words. More make it another request.
_MAX_ADDED = 2

_CONJUNCTIONS = {"and", "or", "vs", "versus", *"和与跟及或还"}
_ARTICLES = {"the", "a", "an"}
_TOWARDS = {"to", "into", "in", "as", "for", *"到至去往给成为转换变译飞"}
# 猫追狗 is not 猫被狗追, nor "what causes it" "what is caused by it".
_REVERSING = re.compile(r"\b(?:than|before|after|against)\b|(?<=e[dn]) by\b|被|比(?![较赛例如])")
_DIRECTED = {*"从到至比被转换译"}
_PERSON = {**dict.fromkeys(["i", "me", "我"], "i"), **dict.fromkeys(["you", "你", "您"], "you")}
# In a question about words, a synonym is another word.
_ABOUT_WORDS = re.compile(
    r"\b(?:mean|translat|spell|synonym|antonym|rhyme|pronounc|defin|say\b|word)"
    "|翻译|意思|怎么[说写读]|[近反同]义词|造句|组词|拼音"
)
_CHANGES_THE_QUESTION = {"why", "为", "much", "many"}
_KNOWN_SCRIPT = re.compile(f"[a-z0-9{HAN}]+")


def difference(one: Wording, other: Wording) -> Difference | None:
    """The first reason not to merge the two."""
    if certain := certain_difference(one.facts, other.facts):
        return certain
    # A text with no case-sensitive sign at all may only be carelessly typed.
    cased = cased_signs(one.text)
    if cased and cased_signs(other.text) not in ("", cased):
        return Difference.SYMBOL
    if one.negated() != other.negated():
        return Difference.NEGATION
    if _lacks_a_name(one, other) or _lacks_a_name(other, one):
        return Difference.NAME
    if one.numbers() != other.numbers():
        return Difference.ORDER
    if max(len(one.content), len(other.content)) > _SHORT:
        return None if one.words == other.words else Difference.LENGTH
    if _reverses(one, other):
        return Difference.ORDER
    return Difference.WORDS if _replaces(one, other) else None


def may_translate(one: Wording, other: Wording) -> bool:
    """What can be checked across languages. A direction cannot, so it goes to review."""
    chinese, foreign = (one, other) if one.facts.chinese else (other, one)
    latin = {word for word in chinese.words if word.isascii() and word.isalpha()}
    return (
        one.numbers() == other.numbers()
        and len(one.negated()) == len(other.negated())
        and len(foreign.content) <= _SHORT
        and latin.issubset(foreign.words)
        and _DIRECTED.isdisjoint(chinese.letters)
    )


def _lacks_a_name(one: Wording, other: Wording) -> bool:
    """Whether `one` lacks a name or a quotation that `other` has."""
    if quotes := other.quotes():
        text = "".join(segment(one.tidied))
        if any(quote not in text for quote in quotes):
            return True
    missing = other.names().difference(one.words)
    content = set(one.content)
    return any(not units(name) or not content.issuperset(units(name)) for name in missing)


def _replaces(one: Wording, other: Wording) -> bool:
    """Whether each has a word that the other lacks. Opposites have vectors as close as synonyms."""
    first = set(one.content)
    second = set(other.content)
    if first - second and second - first:
        return True
    added = first ^ second
    # Nothing is known of an added word in another script: it may be a negation.
    if not all(map(_KNOWN_SCRIPT.fullmatch, added)):
        return True
    only_one = set(one.words) - set(other.words)
    only_other = set(other.words) - set(one.words)
    unshared = only_one | only_other
    if sum(not added.isdisjoint(units(word)) for word in unshared) > _MAX_ADDED:
        return True
    # "Why is it blue?" is not "Is it blue?"
    if added & _CHANGES_THE_QUESTION:
        return True
    # One character added inside a word: 红烧牛肉 is not 红烧肉.
    if len(added) == 1 and any(added < set(units(word)) for word in unshared):
        return True
    if not (only_one and only_other):
        return False
    if _ABOUT_WORDS.search(one.tidied) or _ABOUT_WORDS.search(other.tidied):
        subject = _subject_characters(only_one)
        other_subject = _subject_characters(only_other)
        if subject and other_subject and subject != other_subject:
            return True
    return _swaps_contrasting_words(one, other)


def _subject_characters(words: set[str]) -> set[str]:
    subjects = [word for word in words if term(word) and term(word) not in QUESTION_WORDS]
    return set("".join(subjects))


def _swaps_contrasting_words(one: Wording, other: Wording) -> bool:
    for groups in CONTRASTS:
        here = _groups_used(groups, one)
        there = _groups_used(groups, other)
        if here - there and there - here:
            return True
    return False


def _groups_used(groups: list[set[str]], wording: Wording) -> set[int]:
    return {index for index, group in enumerate(groups) if not group.isdisjoint(wording.words)}


def _reverses(one: Wording, other: Wording) -> bool:
    if _REVERSING.findall(one.tidied) != _REVERSING.findall(other.tidied):
        return True
    # "Flights to Oslo" are not "flights from Oslo".
    if ("from" in one.words) != ("from" in other.words) and "to" in one.words + other.words:
        return True
    persons = _persons(one)
    other_persons = _persons(other)
    if persons != other_persons and sorted(persons) == sorted(other_persons):
        return True
    # 牛奶 and 奶牛.
    unshared = set(one.words) - set(other.words)
    if any(word[::-1] in other.words for word in unshared if len(word) > 1):
        return True
    # Milk chocolate and chocolate milk.
    if not one.facts.chinese:
        flipped = {(second, first) for first, second in _compounds(other) if first != second}
        if _compounds(one) & flipped:
            return True
    return _swaps_around_a_pivot(one, other)


def _persons(wording: Wording) -> list[str]:
    """Each "I" and "you", in order."""
    return [_PERSON[letter] for letter in wording.letters if letter in _PERSON]


def _swaps_around_a_pivot(one: Wording, other: Wording) -> bool:
    """As in "from A to B" and "from B to A". Moving a phrase to the front is no such thing."""
    a = [_PERSON.get(letter, letter) for letter in one.letters]
    b = [_PERSON.get(letter, letter) for letter in other.letters]
    # "I" and "you" are stop words, but it matters who does what to whom.
    counts = Counter(one.content + _persons(one))
    other_counts = Counter(other.content + _persons(other))
    places = sorted(
        (a.index(unit), b.index(unit))
        for unit in counts
        if counts[unit] == other_counts[unit] and unit in a and unit in b
    )
    no_pivot = _ARTICLES | {unit for unit in counts if counts[unit] > 1}
    for (first_a, first_b), (second_a, second_b) in combinations(places, 2):
        if first_b > second_b:
            here = set(a[first_a + 1 : second_a])
            there = set(b[second_b + 1 : first_b])
            if here & _CONJUNCTIONS and there & _CONJUNCTIONS:
                continue
            if (here & there) - no_pivot or (here & _TOWARDS and there & _TOWARDS):
                return True
    return False


def _compounds(wording: Wording) -> set[tuple[str, str]]:
    terms = ["" if word.endswith("ly") else term(word) for word in wording.words]
    return {pair for pair in pairwise(terms) if all(pair)}
