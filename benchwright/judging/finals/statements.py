"""The final answer that a reply states, in its own words."""

import re

_LONGEST_REPLY, _LONGEST_BARE = 20_000, 80
_MARK = re.compile(
    r"(?:最终答案|最后答案|答案|\b(?:final )?answer\b)[\s*_]{0,4}"
    r"(?:(?:是|为|is\b)[\s*_]{0,4}[:：]?|[:：])"
    r"|(?:最终答案|\bfinal answer)[*_】 ]{0,4}(?=\n)|【(?:最终)?答案】|<answer>"
    r"|(?:^|\n)(?:答[:：]|####(?= ?-?\d))",
    re.IGNORECASE,
)
_FINAL = re.compile(r"最终|最后|final|<answer>", re.IGNORECASE)
_FENCE = re.compile(r"(?:```\w*|\$\$|\\\[)[ \t]*\n|\\\[")
_BOX = re.compile(r"\\(?:boxed|fbox)\s*\{")
_WRAPPED = re.compile(
    r"\*\*(.+)\*\*|\$\$?([^$]+)\$?\$|\\[(\[](.+)\\[)\]]|\\(?:text|mathrm|textbf)\{([^{}]+)\}"
    r"|`(.+)`|[\"“「《](.+)[\"”」》]|<([^<>]+)>",
    re.S,
)
_SENTENCE_END = re.compile(
    r"。|(?<![A-Z]\b)(?<!\b[A-Z][a-z])\.\s+(?=[A-Z])|[,，]\s*(?:because|since|因为)"
)


def stated_in(reply: str) -> str:
    """Its last boxed or announced answer, or all of a reply that is only a few words."""
    text = reply.strip()[-_LONGEST_REPLY:]
    boxes, marks = list(_BOX.finditer(text)), list(_MARK.finditer(text))
    # "I hope this answer is helpful" must not take the place of one that was announced.
    final = [mark for mark in marks if _FINAL.search(mark[0])]
    labelled = [mark for mark in marks if mark[0].endswith((":", "：", "】"))]
    marks = final or labelled or ([] if boxes else marks)
    if boxes and (not marks or boxes[-1].start() >= marks[-1].end()):
        return unwrapped(_braced(text, boxes[-1].end()))
    if marks:
        rest = text[marks[-1].end() :].partition("</answer>")[0].lstrip("*_ \t\r\n")
        line = rest[fence.end() if (fence := _FENCE.match(rest)) else 0 :].lstrip()
        return unwrapped(_SENTENCE_END.split(line.partition("\n")[0])[0])
    return unwrapped(text) if len(text) <= _LONGEST_BARE and "\n" not in text else ""


def unwrapped(text: str) -> str:
    """With no emphasis, quotation marks or signs of TeX around it, and no full stop."""
    for _layer in range(5):
        text = text.strip().rstrip(".。").strip()
        if wrapped := _WRAPPED.fullmatch(text):
            text = next(group for group in wrapped.groups() if group)
    return text.strip("* ").removesuffix("\\]").strip()


def _braced(text: str, start: int) -> str:
    depth = 1
    for brace in re.finditer(r"(?<!\\)[{}]", text[start:]):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return text[start : start + brace.start()]
    return ""
