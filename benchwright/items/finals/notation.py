"""One spelling for what TeX, Unicode and plain text each write in their own way."""

import re

from benchwright.text import WIDTH

_SIGNS = WIDTH | str.maketrans("−–﹣⁄✕∙⋅￥\u00a0\u2009\u202f", "---/×··¥   ")
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺"
_LOWERED = "₀₁₂₃₄₅₆₇₈₉"
_LEVELLED = str.maketrans(_RAISED + _LOWERED, "0123456789-+0123456789")
_FRACTIONS = {"½": "1/2", "⅓": "1/3", "⅔": "2/3", "¼": "1/4", "¾": "3/4", "⅕": "1/5", "⅛": "1/8"}
_TEXT = re.compile(r"\\(?:text(?:rm|normal|it)?|mathrm|mbox|operatorname)\s*\{([^{}]*)\}")
_BOLD = re.compile(r"\\(?:textbf|mathbf|boldsymbol)\s*\{([^{}]*)\}")
# In this order.
_REWRITES = [
    (r"\\!|\\(?:left|right|displaystyle)(?![a-z])|(?<!\\)\\[()\[\]]", ""),
    (r"(?<!\\)\\[,;: ]|\\q?quad\b|(?<=[\d}])~(?= ?[A-Za-z\\])", " "),
    (r"\{,\}", ","),
    (r"\\([$%])", r"\1"),
    (r"\^\s*(?:\\circ|\{\\circ\})|\\degree", "°"),
    (r"℃", "°C"),
    (r"℉", "°F"),
    (r"\\times(?![a-z])", "×"),
    (r"\\cdot(?![a-z])", "·"),
    (r"\\pm(?![a-z])|\+/-", "±"),
    (r"\\approx(?![a-z])", "≈"),
    (r"\\Omega(?![a-z])", "Ω"),
    (r"\\[dt]frac", r"\\frac"),
    (r"\\frac\s*(\d)\s*(\d)", r"\\frac{\1}{\2}"),
    (r"(?<=[\w)}])\*\*(?=[-\d(])", "^"),
    (r"(?<=\d)的(-?\d+)次[方幂]", r"^{\1}"),
    (r"\*\*", ""),
    (r"[ \t]+", " "),
]
# A pair of dollar signs is TeX, unless the second opens an amount, as in "$5 and $6".
_MATHS = re.compile(r"(?<!\\)\$\$?((?:\\\$|[^$])+?)(?<!\\)\$\$?(?!\d)")


def normalised(text: str) -> str:
    """Without TeX's spacing and fonts, and with ASCII digits, powers and indices."""
    # A full-width comma separates the parts of a list, and never thousands.
    text = text.replace("，", ", ").translate(_SIGNS)
    text = _MATHS.sub(r"\1", text)
    text = _BOLD.sub(r"\1", text)
    text = re.sub(r"(?<=\d)\\(?:text|mathrm)\{([eE])\}", r"\1", text)
    text = _TEXT.sub(r" \1", text)
    text = re.sub(f"[{_RAISED}]+", lambda run: f"^{{{run[0].translate(_LEVELLED)}}}", text)
    text = re.sub(f"[{_LOWERED}]+", lambda run: f"_{{{run[0].translate(_LEVELLED)}}}", text)
    for sign, fraction in _FRACTIONS.items():
        text = text.replace(sign, f" {fraction}")
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return text.strip()
