"""The numbers in a text, however they are written."""

import re

_DIGITS = {
    letter: value
    for value, letters in enumerate(
        ["零〇", "一壹", "二两贰俩", "三叁仨", "四肆", "五伍", "六", "七柒", "八捌", "九玖"]
    )
    for letter in letters
}
_POWERS = {
    "十": 10,
    "拾": 10,
    "百": 100,
    "佰": 100,
    "千": 1000,
    "仟": 1000,
    "万": 10**4,
    "亿": 10**8,
}
_COUNTING = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_ENGLISH = {
    **{word: value for value, word in enumerate(_COUNTING.split()) if word != "one"},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 2)},
    **{word: value for value, word in enumerate(_ORDINALS.split(), 1)},
    "hundred": 100,
    "thousand": 1000,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
    "twice": 2,
    "half": 0.5,
}
_CHINESE = "".join([*_DIGITS, *_POWERS])
_NUMBER = re.compile(
    rf"(?<![\d,])\d{{1,3}}(?:,\d{{3}})+(?![\d,])|\d+(?:\.\d+)*|[{_CHINESE}]+|[a-z]+"
)
_NUMERAL = re.compile(rf"[\d{_CHINESE}]")
_LATIN = re.compile("[a-z]+")
# A lone 一, like "one", is mostly an article.
_COUNTS = re.compile("[第周期初高大].|.[年月天日周岁倍次元米楼号分级小加减乘除]")
_ONE_COUNTS = re.compile(
    r"(?:ty|hundred|hundred and|thousand|by|plus|minus|times)[ -]one\b|\bone (?:plus|minus"
    r"|times|divided)"
)
_NUMBER_WORDS = {"one", *_ENGLISH}


def numbers_in(skeleton: str) -> list[str]:
    """In the order of the text. 3, 三 and "three" are the same number."""
    if not _NUMERAL.search(skeleton) and _NUMBER_WORDS.isdisjoint(_LATIN.findall(skeleton)):
        return []
    numbers = []
    for found in _NUMBER.finditer(skeleton):
        text, start = found[0], found.start()
        if text[0].isdigit():
            numbers.append(text.replace(",", ""))
        elif text.isascii():
            if text in _ENGLISH:
                numbers.append(str(_ENGLISH[text]))
            elif text == "one" and _ONE_COUNTS.search(skeleton, max(0, start - 14), start + 12):
                numbers.append("1")
        elif text != "一" or _COUNTS.search(skeleton, max(0, start - 1), start + 2):
            numbers.append(_from_chinese(text))
    return numbers


def in_digits(word: str) -> str:
    """The word itself, unless it is a number."""
    if word in _ENGLISH:
        return str(_ENGLISH[word])
    return _from_chinese(word) if word and not word.strip(_CHINESE) else word


def _from_chinese(numeral: str) -> str:
    if all(letter in _DIGITS for letter in numeral):
        return "".join(str(_DIGITS[letter]) for letter in numeral)
    # 三百五 is 350, and 三四十 is a range. Such forms are equal only to themselves.
    digits = "".join("d" if _DIGITS.get(letter) else letter for letter in numeral)
    if len(numeral) > 20 or re.search("dd|[^十拾零]d$", digits):
        return numeral
    total = section = digit = 0
    for letter in numeral:
        power = _POWERS.get(letter)
        if power is None:
            digit = _DIGITS[letter]
        elif power < 10**4:
            section, digit = section + (digit or 1) * power, 0
        else:
            lower = total % power + section + digit
            total, section, digit = total - total % power + (lower or 1) * power, 0, 0
    return str(total + section + digit)
