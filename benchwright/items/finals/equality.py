"""Whether a short answer says the same as an accepted one."""

import re
from dataclasses import dataclass

from benchwright.items.finals.algebra import Algebra, is_mathematical
from benchwright.items.finals.notation import normalised
from benchwright.items.finals.numerals import same_numeral
from benchwright.items.finals.quantities import Tolerance, read_quantity, same_quantity
from benchwright.items.finals.statements import unwrapped
from benchwright.items.finals.units import same_unit, unit_of

_FILLER = re.compile(
    r"^(?:(?:it is|it's) |是(?=[^的]))?(?:(?:about|approximately|roughly|around|exactly|only"
    r"|a total of|(?:大约|约|总共|一共|共)[为是有]?|[≈~]) ?(?=[-\d$¥\\]))?",
    re.IGNORECASE,
)
_ARTICLE = re.compile(r"\b(?:the|an?) (?=[^\W\d]{2})")
_NAMED = re.compile(r"(?P<name>(?:[A-Za-zα-ω]|\\[a-z]+)(?:_?\{?\d\}?)?) ?[=≈] ?(?P<value>[^=]+)")
_SEPARATOR = re.compile(r"(?P<choice>,? or |,? ?或者?)|,? and |[和与及、;]|,(?!\d{3}(?!\d))")
_RELATION = re.compile(r"[<>≤≥≠]|\\(?:[lg]eq?|[lg]t|neq?|in|cup)(?![a-z])|∪")
_ASKS_ROOTS = re.compile(
    r"\b(?:roots|solutions|zeros|zeroes|solve|eigenvalues|any order|all (?:\w+ ){0,2}values)\b"
    r"|解方程|的[解根]|零点|特征值|所有",
    re.IGNORECASE,
)
_ASKS_ORDER = re.compile(
    r"(?<!any )\border|ascending|descending|increasing|decreasing|smalle|large|respectively"
    r"|\bsort|\bpair|\bsystem|\b[a-z] and [a-z]\b|\b[a-z], ?[a-z]\b"
    r"|顺序|依次|分别|从[小大]到|方程组",
    re.IGNORECASE,
)
_CONSTANT = re.compile(r"(?:[-+*/^×·√.,\d(){} ]|\\?(?:sqrt|frac|pi)|π)+(?<! )")
_MOST_PARTS = 30


@dataclass(frozen=True)
class _List:
    parts: list[str]
    # Such as "()" or "[)". Empty if it has none.
    brackets: str
    # Whether its parts are joined by "or".
    alternatives: bool

    @property
    def names(self) -> list[str]:
        """Those of the variables, if each part gives one a value."""
        names = [_name_and_value(part)[0] for part in self.parts]
        return names if all(names) else []


class Comparison:
    """Compares answers to one question."""

    def __init__(self, question: str, tolerance: Tolerance, algebra: Algebra) -> None:
        self._question = question
        self._tolerance = tolerance
        self._algebra = algebra
        # Whether the algebra gave up on an answer.
        self.timed_out = False

    def equal(self, wanted: str, given: str) -> bool:
        return self._equal(normalised(wanted), normalised(given))

    def _equal(self, wanted: str, given: str) -> bool:
        wanted = _without_filler(wanted)
        given = _without_filler(given)
        if not wanted or not given:
            return False
        # Case is ignored, but 5 mW is not 5 MW.
        if len(set(re.findall(r"\d ?([mM])(?:[WJVA]|Hz|Pa)\b", f"{wanted} {given}"))) > 1:
            return False
        if _as_words(wanted) == _as_words(given):
            return True
        numeral = same_numeral(wanted.lower(), given.lower(), self._question)
        if numeral is not None:
            return numeral
        wanted_list = _as_list(wanted)
        given_list = _as_list(given)
        if len(wanted_list.parts) == len(given_list.parts) == 1:
            return self._equal_values(wanted_list.parts[0], given_list.parts[0])
        if len(wanted_list.parts) == len(given_list.parts):
            return self._equal_lists(wanted_list, given_list)
        if len(wanted_list.parts) == 1 and given_list.alternatives and not _RELATION.search(given):
            # "3/2 or 1.5" is one answer, and "42 or 43" is none.
            return all(self._equal(wanted, part) for part in given_list.parts)
        # An inequality may be written as an interval.
        return bool(_RELATION.search(wanted + given)) and self._equal_by_algebra(wanted, given)

    def _equal_lists(self, wanted: _List, given: _List) -> bool:
        if wanted.brackets and given.brackets and wanted.brackets != given.brackets:
            return False
        if _RELATION.search(wanted.parts[0]):
            same_joint = wanted.alternatives == given.alternatives
            return same_joint and self._equal_in_any_order(wanted.parts, given.parts)
        if self._is_set(wanted):
            if given.brackets not in ("", "{}"):
                return False
            parts = [_without_index(part) for part in wanted.parts]
            return self._equal_in_any_order(parts, [_without_index(part) for part in given.parts])
        if given.alternatives:
            return False
        if wanted.names and given.names:
            return self._equal_in_any_order(wanted.parts, given.parts)
        given_parts = given.parts
        if len(set(given.names)) > 1:
            given_parts = sorted(given.parts)
        return all(map(self._equal, wanted.parts, given_parts))

    def _is_set(self, wanted: _List) -> bool:
        """Whether order means nothing in it, as with the roots of an equation."""
        if wanted.brackets:
            return wanted.brackets == "{}"
        if wanted.alternatives:
            return True
        if wanted.names:
            letters = {name.partition("_")[0] for name in wanted.names}
            # x_1 and x_2 are any two roots, unless the question has named them.
            asked = re.sub(r"[_{}]", "", normalised(self._question))
            named = "_" in wanted.names[0] and wanted.names[0].replace("_", "") in asked
            return len(letters) == 1 and not named
        return bool(_ASKS_ROOTS.search(self._question)) and not _ASKS_ORDER.search(self._question)

    def _equal_in_any_order(self, wanted: list[str], given: list[str]) -> bool:
        unmatched = list(given)
        for part in wanted:
            match = next((each for each in unmatched if self._equal(part, each)), None)
            if match is None:
                return False
            unmatched.remove(match)
        return True

    def _equal_values(self, wanted: str, given: str) -> bool:
        wanted_name, wanted_value = _name_and_value(wanted)
        given_name, given_value = _name_and_value(given)
        if wanted_name and given_name and wanted_name != given_name:
            # Unless it is one equation, solved for another variable.
            return wanted_name in given_value and self._equal_by_algebra(wanted, given)
        if (wanted_name or given_name) and "=" not in wanted_value + given_value:
            return self._equal(wanted_value, given_value)
        if _as_words(wanted) == _as_words(given):
            return True
        wanted_quantity = read_quantity(wanted, self._question)
        given_quantity = read_quantity(given, self._question)
        if wanted_quantity and given_quantity:
            return same_quantity(wanted_quantity, given_quantity, self._tolerance, self._question)
        wanted, wanted_unit = self._without_unit(wanted)
        given, given_unit = self._without_unit(given)
        if not same_unit(wanted_unit, given_unit, self._question):
            return False
        return self._equal_by_algebra(wanted, given)

    def _without_unit(self, text: str) -> tuple[str, str]:
        """An expression with no variable, such as 2√3, and the unit after it."""
        if constant := _CONSTANT.match(text):
            unit = unit_of(text[constant.end() :], self._question)
            if unit is not None and not re.match("[A-Za-z]", text[constant.end() :]):
                return constant[0], unit
        return text, ""

    def _equal_by_algebra(self, wanted: str, given: str) -> bool:
        wanted = wanted.replace("$", "")
        given = given.replace("$", "")
        if not is_mathematical(wanted) or not is_mathematical(given):
            return False
        relative = float(self._tolerance.relative)
        absolute = float(self._tolerance.absolute)
        equal = self._algebra.equal(wanted, given, relative, absolute)
        if equal is None:
            self.timed_out = True
        return bool(equal)


def _without_filler(text: str) -> str:
    text = unwrapped(text)
    return _FILLER.sub("", text) or text


def _as_words(text: str) -> str:
    text = re.sub(r"^([是对])的$", r"\1", text.lower())
    text = _ARTICLE.sub("", text)
    text = re.sub(r"([_^])\{(\w+)\}", r"\1\2", text)
    text = re.sub(r"\\(?=log|ln|sin|cos|tan)|(?<=\b[a-z])_(?=\d)|(?<=[a-z])_(?=\d[a-z])", "", text)
    return re.sub(r"(?<!\d)\s+|\s+(?!\d)|(?<=[^\W\d]{2})[-·'’](?=[^\W\d])", "", text)


def _name_and_value(text: str) -> tuple[str, str]:
    """Of "x = 2". The name is empty if the text is of another form."""
    named = _NAMED.fullmatch(text)
    if not named:
        return "", text
    name = re.sub(r"_?\{?(\d)\}?$", r"_\1", named["name"].lower())
    return name, named["value"].strip()


def _without_index(part: str) -> str:
    name, value = _name_and_value(part)
    if not name:
        return part
    return f"{name.partition('_')[0]}={value}"


def _as_list(text: str) -> _List:
    """A text that is no list is one with a single part."""
    inner = text.replace("\\{", "{").replace("\\}", "}")
    inner = re.sub(r"^(?:\([a-z](?:, ?[a-z])+\) ?=|[a-z] ?(?:∈|\\in)(?= ?\{)) ?", "", inner)
    brackets = ""
    depths = _depths(inner)
    if len(inner) > 2 and all(depths[:-1]) and inner[-1] in ")]}":
        brackets = inner[0] + inner[-1]
        inner = inner[1:-1]
        if ", " not in inner:
            inner = inner.replace(",", ", ")
        depths = _depths(inner)
    separators = [each for each in _SEPARATOR.finditer(inner) if not depths[each.start()]]
    starts = [0, *(separator.end() for separator in separators)]
    ends = [*(separator.start() for separator in separators), len(inner)]
    parts = [inner[start:end].strip() for start, end in zip(starts, ends, strict=True)]
    alternatives = any(separator["choice"] for separator in separators)
    if len(parts) == 1 and inner.count("±") == 1 and not re.search(r"\d ?± ?[\d.]+\D*$", inner):
        # Both roots. "7 ± 2" is a measurement with its error.
        signed = [re.sub(r"(^|= ?)\+", r"\1", inner.replace("±", sign)) for sign in "+-"]
        return _List(signed, "", alternatives=True)
    if len(parts) == 1 and brackets == "{}":
        return _List(parts, "", alternatives=False)
    is_one_number = re.fullmatch(r"\d+ and \d+/\d+", text)
    if not 1 < len(parts) <= _MOST_PARTS or not all(parts) or is_one_number:
        return _List([text], "", alternatives=False)
    return _List(parts, brackets, alternatives)


def _depths(text: str) -> list[int]:
    """How many brackets are open after each character."""
    depths = []
    depth = 0
    for character in text:
        if character in "([{":
            depth += 1
        elif character in ")]}":
            depth -= 1
        depths.append(depth)
    return depths
