"""What the words around a match say about it."""

import re
from dataclasses import dataclass

# Stands in for text that is already replaced, so that no detector reads "[PHONE]" as a cue.
MASK = "\ue000"
PHONE_MASK = "\ue001"

_CONTEXT_CHARACTERS = 80
# A full stop after a short word, as in "Dr." or "no.", does not end a sentence.
_SENTENCE_END = re.compile(r"[!?。;]|(?<=[a-z\d]{4})\.\s|\n\s*\n")
_MATHS = re.compile(
    r"\b(?:primes?|factor(?:s|i[sz]\w+)?|divi[ds]\w+|multipl(?:y|ied|e of)|times(?= \d)|plus|minus"
    r"|sum of|squared?|root of|modulo|mod|remainder|digits of|integers?|binary|hexadecimal"
    r"|sequence|equation|calculate|compute|evaluate|simplify|gcd|lcm|scientific notation|in words"
    r"|round(?:ed)?(?= \d| to)|sort|median|average|is (?:even|odd))\b"
    r"|质数|素数|因数|因子|倍数|整除|除以|乘以|加上|减去|等于|平方|立方|余数|整数|进制|数列|方程"
    r"|计算(?!机)|求和|四舍五入|科学[计记]数|读作|怎么读|大写|位数|排序|平均",
    re.IGNORECASE,
)
_OPERATOR_BEFORE = re.compile(r"(?:[=×÷^<>$€£¥√]|[\d)]\s?[-+*/x%乘除加减]|\s[+*/%])\s?\(?$")
_OPERATOR_AFTER = re.compile(r"\)?\s?(?:[=×÷^%]|[+*/x乘除加减]\s?\(?\d|\s?-\s\d)")
# After a space, a Chinese unit may as well open a word, as in 台州 or 元旦.
_UNIT = re.compile(
    r"[元块万亿人个台部次米克吨秒年]| [元块万亿人个台部次米克吨秒年](?!\w)|\s?(?:美元|公里"
    r"|千米|字节|毫秒)"
    r"|\s?(?:dollars|euros|yuan|usd|rmb|people|users|units|times|bytes|bits|[kmg]b|ms|seconds"
    r"|years|km|met(?:er|re)s|miles|kg|hz|rows|views)\b",
    re.IGNORECASE,
)
_OTHER_LABEL = re.compile(
    r"(?:\b(?:order|invoice|tracking|serial|isbn|issn|doi|imei|sku|part|ticket|timestamp|epoch|seed"
    r"|version|build|error|code|population|budget|revenue|price|total|size|created|time|tokens)"
    r"|订单|单号|运单|快递|流水|序列|条形?码|时间戳|版本|错误码?|编号|人口|预算|金额|价格|总额"
    r"|营收|收入|利润|彩票|中奖|开奖)(?:\W|number|no|id|is|was|of|[号码是为有约]){0,5}$",
    re.IGNORECASE,
)
_NAMED_AFTER = re.compile(r"\W{0,2}(?:is (?:my|his|her|our|their|the) |[这就]?是).{0,24}")
_CODE_LINE = re.compile(
    r"[;{}]\s*$|^\s*(?:def|return|int|long|var|let|const|print|assert)\b|\w\(\S*$|=\s*[\[({]"
)


@dataclass(slots=True)
class MatchContext:
    """A match, with the rest of its sentence."""

    text: str
    start: int
    end: int

    @property
    def value(self) -> str:
        return self.text[self.start : self.end]

    @property
    def digits(self) -> str:
        return "".join(filter(str.isdigit, self.value))

    @property
    def before(self) -> str:
        return _SENTENCE_END.split(
            self.text[max(0, self.start - _CONTEXT_CHARACTERS) : self.start]
        )[-1]

    @property
    def after(self) -> str:
        return _SENTENCE_END.split(self.text[self.end : self.end + _CONTEXT_CHARACTERS])[0]

    def follows(self, cue: re.Pattern[str], reach: int = 50) -> bool:
        """Whether the cue stands before it, with no other number between."""
        return bool(cue.search(re.split(r"\d{3}", self.before)[-1][-reach:]))

    def is_labelled_as(self, cue: re.Pattern[str]) -> bool:
        """Whether the cue comes before it, or after it as in "… is my passport number"."""
        if self.is_labelled_otherwise:
            return False
        if self.follows(cue):
            return True
        named_after = _NAMED_AFTER.match(self.after)
        return bool(named_after and cue.search(named_after[0]))

    @property
    def is_quantity(self) -> bool:
        """Whether it has a unit or a currency, or is labelled as some other kind of number."""
        before = self.before
        return bool(
            _UNIT.match(self.after)
            or before.rstrip().endswith(("$", "€", "£", "¥", "￥"))
            or self.is_labelled_otherwise
        )

    @property
    def is_labelled_otherwise(self) -> bool:
        return bool(_OTHER_LABEL.search(self.before[-30:]))

    @property
    def is_operand(self) -> bool:
        return bool(_OPERATOR_BEFORE.search(self.before[-6:]) or _OPERATOR_AFTER.match(self.after))

    @property
    def in_code(self) -> bool:
        text = self.text
        start = self.start
        line = text[max(0, start - _CONTEXT_CHARACTERS) : start].rpartition("\n")[2]
        rest = text[self.end : self.end + _CONTEXT_CHARACTERS].partition("\n")[0]
        fenced = text.count("```", max(0, start - 20_000), start) % 2 == 1
        in_backticks = line.count("`") % 2 == 1
        return fenced or in_backticks or bool(_CODE_LINE.search(line)) or rest.endswith((";", "{"))

    @property
    def is_just_a_number(self) -> bool:
        """Whether maths, code or a label explains it. A cue for personal data outranks this."""
        if self.is_quantity or self.is_operand or _MATHS.search(f"{self.before} {self.after}"):
            return True
        # In code, a number in quotes is data, and a bare one is arithmetic.
        return self.in_code and self.text[self.start - 1 : self.start] not in ("'", '"')


def cue(pattern: str) -> re.Pattern[str]:
    """A pattern for words that label a value, such as "passport".

    `\\b` does not match beside Chinese or an underscore, so here it is the edge of a Latin word.
    """
    edge = r"(?:(?<![a-z])(?=[a-z])|(?<=[a-z])(?![a-z]))"
    return re.compile(pattern.replace(r"\b", edge), re.IGNORECASE)


def number(pattern: str) -> re.Pattern[str]:
    """The pattern, where it is not part of a longer number, a decimal, a word or an id."""
    return re.compile(
        rf"(?<![\dA-Za-z_])(?<!\d\.)(?<![\dA-Fa-f]{{4}}-)(?:{pattern})(?![\dA-Za-z_]|\.\d|-[\dA-Fa-f]{{3}})"
    )
