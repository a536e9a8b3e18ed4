"""The values of numbers that are written in English or Chinese words.

Dedup, the evidence checks and the marking of answers all read such words here. The weights of dedup
and of the builtin judge are fitted to what they read, so fit them again after a change.
"""

import re

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_ENGLISH_SCALES = {
    "hundred": 10**2,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
}

TENS = {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
# Zero to nineteen, and the tens.
CARDINALS = {word: value for value, word in enumerate(_SMALL.split())} | TENS
# Words that multiply the figure before them.
SCALES = {
    **_ENGLISH_SCALES,
    "dozen": 12,
    "万亿": 10**12,
    "千万": 10**7,
    "百万": 10**6,
    "万": 10**4,
    "亿": 10**8,
}

# Without "one", which is mostly a pronoun.
_ENGLISH = {
    **{word: value for word, value in CARDINALS.items() if word != "one"},
    **{word: value for value, word in enumerate(_ORDINALS.split(), 1)},
    **_ENGLISH_SCALES,
    "twice": 2,
    "half": 0.5,
}
_DIGITS = {
    letter: value
    for value, letters in enumerate(
        ["零〇", "一壹", "二两贰俩", "三叁仨", "四肆", "五伍", "六", "七柒", "八捌", "九玖"]
    )
    for letter in letters
}
_PLACES = {
    "十": 10,
    "拾": 10,
    "百": 100,
    "佰": 100,
    "千": 1000,
    "仟": 1000,
    "万": 10**4,
    "亿": 10**8,
}
_CHINESE = "".join([*_DIGITS, *_PLACES])
_NUMBER = re.compile(
    rf"(?<![\d,])\d{{1,3}}(?:,\d{{3}})+(?![\d,])|\d+(?:\.\d+)*|[{_CHINESE}]+|[a-z]+"
)
_NUMERAL = re.compile(rf"[\d{_CHINESE}]")
_LATIN = re.compile("[a-z]+")
# A lone 一 is mostly an article. Beside these words it counts, as "one" does beside the next.
_COUNTS = re.compile("[第周期初高大].|.[年月天日周岁倍次元米楼号分级小加减乘除]")
_ONE_COUNTS = re.compile(
    r"(?:ty|hundred|hundred and|thousand|by|plus|minus|times)[ -]one\b|\bone (?:plus|minus"
    r"|times|divided)"
)
_NUMBER_WORDS = {"one", *_ENGLISH}


def in_digits(word: str) -> str:
    """A number word in lower case, as digits. Any other word, and "one", is left as it is."""
    if word in _ENGLISH:
        return str(_ENGLISH[word])
    if word and not word.strip(_CHINESE):
        return _from_chinese(word)
    return word


def value_of(words: str) -> int | None:
    """Of a whole number such as "Twenty-one" or 三百零五. None if the words name no one number."""
    total = 0
    for word in re.split("[- ]", words.lower()):
        digits = "1" if word == "one" else in_digits(word)
        if not digits.isdecimal():
            return None
        total += int(digits)
    return total


def numbers_in(text: str) -> list[str]:
    """Those of a text in lower case, in order and as digits: 3, 三 and "three" are all "3"."""
    if not _NUMERAL.search(text) and _NUMBER_WORDS.isdisjoint(_LATIN.findall(text)):
        return []
    numbers = []
    for found in _NUMBER.finditer(text):
        word = found[0]
        start = found.start()
        if word[0].isdigit():
            numbers.append(word.replace(",", ""))
        elif word.isascii():
            if word in _ENGLISH:
                numbers.append(str(_ENGLISH[word]))
            elif word == "one" and _ONE_COUNTS.search(text, max(0, start - 14), start + 12):
                numbers.append("1")
        elif word != "一" or _COUNTS.search(text, max(0, start - 1), start + 2):
            numbers.append(_from_chinese(word))
    return numbers


def _from_chinese(numeral: str) -> str:
    if all(letter in _DIGITS for letter in numeral):
        return "".join(str(_DIGITS[letter]) for letter in numeral)
    # 三百五 is 350, and 三四十 is a range. Such forms are equal only to themselves.
    shape = "".join("d" if _DIGITS.get(letter) else letter for letter in numeral)
    if len(numeral) > 20 or re.search("dd|[^十拾零]d$", shape):
        return numeral
    # A section is what stands between the places of 万 and 亿.
    total = section = digit = 0
    for letter in numeral:
        place = _PLACES.get(letter)
        if place is None:
            digit = _DIGITS[letter]
        elif place < 10**4:
            section += (digit or 1) * place
            digit = 0
        else:
            lower = total % place + section + digit
            total += (lower or 1) * place - total % place
            section = digit = 0
    return str(total + section + digit)
