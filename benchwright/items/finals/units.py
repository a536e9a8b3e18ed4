"""What the words after a number are: a unit, a thing that is counted, or more mathematics."""

import re

from benchwright.text import HAN

# The names of one unit, the usual one first. Case matters only in a name of one letter.
_SAME = """
km kilometer kilometre 千米 公里; m meter metre 米; cm centimeter centimetre 厘米; dm 分米
mm millimeter millimetre 毫米; nm nanometer nanometre 纳米; μm 微米; mi mile 英里
ft foot feet 英尺; inch inches 英寸; yd yard; kg kilogram 千克 公斤; g gram 克; mg milligram 毫克
ton tonne 吨; lb lbs pound 磅; oz ounce; L l liter litre 升; ml milliliter millilitre 毫升
s sec second 秒 秒钟; ms millisecond 毫秒; ns; min minute 分钟; h hr hrs hour 小时 个小时
day 天; week 周; month 个月; yr year 年; am a.m; pm p.m; km/h kph kmh; mi/h mph
° deg degree 度; °c celsius 摄氏度; °f fahrenheit 华氏度; K kelvin; rad radian 弧度
$ usd dollar 美元; € eur euro 欧元; ¥ rmb cny yuan 元 块 块钱; £ gbp 英镑; cent ¢ 美分
N newton 牛 牛顿; J joule 焦 焦耳; kj; cal calorie; kcal; ev; kev; mev; W watt 瓦; kw 千瓦; kwh; mw
V volt 伏 伏特; kv; mv; A amp ampere 安 安培; ma; C coulomb 库仑; F farad; T tesla; Ω ohm 欧 欧姆
hz hertz 赫兹; khz; mhz; ghz; pa pascal 帕; kpa; atm; mol mole 摩尔; mmol; db; ppm; rpm
bit; byte 字节; kb; mb; gb; tb
"""
_UNIT_OF = {name: names.split()[0] for names in re.split(r"[;\n]", _SAME) for name in names.split()}
_CURRENCIES = {"$", "€", "¥", "£"}
_CHINESE_NAMES = sorted((name for name in _UNIT_OF if re.match(f"[{HAN}]", name)), key=len)
_CHINESE_UNIT = "|".join(reversed(_CHINESE_NAMES))
_MEASURE_WORDS = "个只本人名位次件条张辆种岁倍支棵头台份页层步项道"
_NAME = rf"{_CHINESE_UNIT}|°\s?[CFcf]\b|[ap]\.m\b|[°¢$€¥£]|[A-Za-zΩμ]+"
_FACTOR = re.compile(
    rf"(?P<raised>square |sq\.? |cubic |平方|立方)?(?P<name>{_NAME})"
    r"(?:\^\{?(?P<power>-?\d)\}?|(?P<squared> squared))?"
)
_JOINT = re.compile(r"\s?(?P<per>/|per |an? (?=hour|second|minute)|每)\s?|\s?[·*]\s?|\s")
_POWERS = {"square": 2, "sq": 2, "sq.": 2, "平方": 2, "cubic": 3, "立方": 3}
# Words that make another number of the one before them, or a bound, or a guess.
_CHANGES_THE_NUMBER = re.compile(
    r"\b(?:not?|nor|or|than|least|most|minus|plus|negative|pi|squared|cubed|factorial|root|sqrt"
    r"|sin|cos|tan|log|exp|power|divided|hundred|thousand|[mb]illion|trillion|dozen|half|halves"
    r"|(?:third|quarter|fourth|fifth|sixth|eighth|tenth|hundredth)s|wrong|incorrect|maybe)\b|n't"
    r"|\b(?:alpha|beta|gamma|theta|lambda|sigma|omega|[a-z]?(?:xy|xz|yz)|(?-i:[b-z])(?<!['’]s))\b"
    r"|^(?:bn|bce?)\b|[不非或负半百千万亿π错]|^[多余几成折]|^.?多$|以[上下内]|[大小少]于|至少|根号"
    r"|分之|的(?:平方|立方|倒数|阶乘|相反数)",
    re.IGNORECASE,
)
_WORDS = re.compile(r"(?:[^\W\d_]|[ '’/-]){0,80}")
_ALGEBRA = re.compile(
    r"simplif|expand|factori[sz]|\bfactor\b|in terms of|derivative|differentiate|integra"
    r"|expression|polynomial|化简|展开|因式|表示|导数|求导|积分|代数式|多项式",
    re.IGNORECASE,
)
_ASKS_FOR = re.compile(rf"(?:\bin |[Hh]ow many |多少|几)(?={_NAME})")


def unit_of(words: str, question: str = "") -> str | None:
    """The usual name of the unit in what follows a number. None if it is not a unit at all."""
    attached = not words.startswith(" ")
    words = re.sub(r"degrees? (?:Celsius|C)\b", "°C", words.strip(), flags=re.IGNORECASE)
    words = re.sub(r"degrees? (?:Fahrenheit|F)\b", "°F", words, flags=re.IGNORECASE)
    if words in ("", "st", "nd", "rd", "th"):
        return ""
    if words == "M" and re.search("concentration|molar|浓度", question):
        return "mol/L"
    unit, rest = _known_unit(words)
    if _CHANGES_THE_NUMBER.search(rest.strip()) or not _WORDS.fullmatch(rest):
        return None
    if _are_variables(words, question, attached):
        return None
    if unit:
        return unit
    if re.match(f"[{HAN}]", words):
        return words.lstrip(_MEASURE_WORDS)
    first = re.split(r"[ /]", words.lower())[0]
    if first in ("in", "of", "per", "each", "at", "on", "for", "total", "altogether", "left"):
        return ""
    is_word = len(first) > 2 and re.search("[aeiou]", first) and first not in "abcdefgh"
    if attached or not is_word:
        return None
    return first.removesuffix("s")


def same_unit(wanted: str, given: str, question: str) -> bool:
    """A unit may be left out, but not be another."""
    if not wanted and _is_known(given):
        wanted = _unit_asked_for(question)
        # "In metres per second" is read in full, but "how many miles does it go an hour" is not.
        given = given if "/" in wanted else given.partition("/")[0]
    if {wanted, given} in ({"°", "°c"}, {"°", "°f"}, {"£", "lb"}):
        return True
    return wanted == given or not wanted or not given


def _is_known(unit: str) -> bool:
    return re.split(r"[/^·]", unit)[0] in _UNIT_OF


def opens_with_unit(words: str) -> bool:
    """Whether a Chinese numeral before them counts something, unlike the one in 四川."""
    return bool(re.match(f"{_CHINESE_UNIT}|[{_MEASURE_WORDS}]", words))


def _unit_asked_for(question: str) -> str:
    """As in "How far is it, in metres?". Empty unless the question's end names just one."""
    last = re.split(r"[.。?？]\s*(?=\S)", question.strip())[-1]
    named = {_known_unit(last[asks.end() :])[0] for asks in _ASKS_FOR.finditer(last)} - {""}
    if len(named) == 1:
        return named.pop()
    return ""


def _known_unit(words: str) -> tuple[str, str]:
    """A unit such as km/h or m·s^-2, in one spelling, and the words after it."""
    above: list[str] = []
    below: list[str] = []
    start = end = 0
    divides = False
    while factor := _FACTOR.match(words, start):
        name = _usual_name(factor["name"])
        if not name:
            break
        power = int(factor["power"] or _POWERS.get((factor["raised"] or "").strip(), 1))
        if factor["squared"]:
            power = 2
        if abs(power) != 1:
            name = f"{name}^{abs(power)}"
        if divides or power < 0:
            below.append(name)
        else:
            above.append(name)
        end = factor.end()
        joint = _JOINT.match(words, end)
        # "Dollars per day" is an amount of dollars.
        if not joint or name in _CURRENCIES:
            break
        divides = bool(joint["per"])
        start = joint.end()
    return "/".join(["·".join(above), *below]), words[end:]


def _usual_name(name: str) -> str:
    name = name.replace(" ", "")
    if len(name) == 1:
        return _UNIT_OF.get(name, "")
    name = name.lower()
    if name not in _UNIT_OF and len(name) > 3:
        name = name.removesuffix("s")
    return _UNIT_OF.get(name, "")


def _are_variables(words: str, question: str, attached: bool) -> bool:
    """The m of "4m" is a variable if the question calculates with an m."""
    letters = re.sub(r"\^\{?-?\d\}?", "", words)
    if attached and letters == "K":
        return True
    if not re.fullmatch(r"[A-Za-z]{1,3}", letters):
        return False
    if _ALGEBRA.search(question):
        symbols = re.findall(
            r"(?<![A-Za-z'’])[A-Za-z](?![A-Za-z])|(?<=\d)[A-Za-z]{2,3}\b", question
        )
    elif attached:
        symbols = re.findall(r"(?<![A-Za-z])[A-Za-z](?= ?[-+=*])|(?<=[+=*] )[A-Za-z]\b", question)
    else:
        return False
    return set(letters) <= set("".join(symbols))
