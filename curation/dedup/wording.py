"""The parts of a text that the guards compare: its words, numbers, negations and names."""

import re
from functools import lru_cache

from benchwright.number_words import numbers_in
from benchwright.text import HAN, tag_chinese
from curation.dedup.facts import facts_of
from curation.dedup.folding import skeleton, tidy
from curation.dedup.words import HAS_HAN, segment, term, units, words_of

_NOT = {
    *("not", "no", "never", "without", "nor", "neither", "none", "non", "nothing", "except"),
    *("nobody", "hardly", "rarely", "barely", "unless", "avoid", "stop", "quit", "prevent"),
    *("nicht", "kein", "keine", "ohne", "pas", "sans", "jamais", "nunca", "tidak", "bukan"),
}
_CHINESE_NOT = re.compile(
    "不(?![同错过仅])|没|无(?![论线])|(?<![除是])非(?![常洲])|未(?!来)|勿|禁止|避免|防止"
    "|(?<![区差特分级类性辨识告])别(?![人的])"
)
_NEGATING = {*map(term, _NOT), *"不没无非未勿别法禁止避免防"}
# How many words are searched for what a negation applies to.
_NEGATION_REACH = 6
_CAPITALISED = re.compile(r"(?<=[\w,;(\"“] )[A-Z]\w*|\b\w+[A-Z]\w*", re.ASCII)
# World War I, and vitamin a.
_NUMBERED = re.compile(
    r"(?:(?<=[Ww]ar )|(?<=[Pp]art )|(?<=[Vv]itamin )|(?<=[Hh]epatitis ))[IiAa]\b"
)
# jieba's part-of-speech tags for people, places, organisations and other proper nouns.
_NAME_TAGS = {"nr", "nrt", "nrfg", "ns", "nt", "nz"}
_QUOTED = re.compile(r"\"([^\"]+)\"|(?<![a-z])'([^']+)'(?![a-z])|《([^》《]+)》|`([^`]+)`")
_LETTER = re.compile(f"[{HAN}]|[^{HAN}]+")


class Wording:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tidied = tidy(text)
        self.facts = facts_of(self.tidied)
        self.words = words_of(self.tidied)
        # `content` leaves out stop words, and `letters` has them. Both split Chinese by character.
        self.content = [unit for word in self.words for unit in units(word)]
        self.letters = [letter for word in self.words for letter in _letters(word)]

    def numbers(self) -> list[str]:
        """In the order of the text."""
        return numbers_in(skeleton(self.tidied)) if self.facts.numbers else []

    def negated(self) -> list[str]:
        """For each negation, the first content word that follows it."""
        following: list[str] = []
        if _NOT.isdisjoint(self.words) and not _CHINESE_NOT.search(self.tidied):
            return following
        for index, word in enumerate(self.words):
            negations = 1 if word in _NOT else len(_CHINESE_NOT.findall(word))
            if negations:
                nearby = self.words[index : index + _NEGATION_REACH]
                rest = (unit for each in nearby for unit in units(each))
                negated = next((unit for unit in rest if unit not in _NEGATING), "")
                following += [negated] * negations
        return sorted(following)

    def quotes(self) -> list[str]:
        return ["".join(segment("".join(groups))) for groups in _QUOTED.findall(self.tidied)]

    def names(self) -> set[str]:
        """The words that look like a name, or like a label such as the C of vitamin C."""
        found = [name for name in _CAPITALISED.findall(self.text) if name != "I"]
        # In A Title Like This, capitals say nothing.
        if 2 * len(found) > len(self.words):
            found = [name for name in found if name != "A"]
        # A capital on "The" or "Is" is a slip, but IT and the A of vitamin A are names.
        found = [name for name in found if name.isupper() or term(name.lower())]
        found += _NUMBERED.findall(self.text)
        names = set(words_of(tidy(" ".join(found)))) if found else set()
        if HAS_HAN(self.text):
            names.update(word for word in self.words if word.isascii() or _is_chinese_name(word))
        else:
            names.update(word for word in self.words if len(word) == 1 and term(word))
        return {name for name in names if not term(name).isdigit()}


@lru_cache(maxsize=2**16)
def _letters(word: str) -> list[str]:
    return _LETTER.findall(term(word) or word)


@lru_cache(maxsize=2**16)
def _is_chinese_name(word: str) -> bool:
    return len(word) > 1 and any(tag in _NAME_TAGS for _word, tag in tag_chinese(word, guess=False))
