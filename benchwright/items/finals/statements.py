"""The final answer that a reply announces, in its own words."""

import re
from collections.abc import Callable

_LONGEST_REPLY = 20_000
_LONGEST_BARE = 80
_MARK = re.compile(
    r"(?:最终(?:答案|结果)|最后答案|答案|\b(?:final[ _])?answers?\b(?: to (?:the|this|your) \w+)?)"
    r"[\s*_\"]{0,4}(?:(?:应该?|就)?(?:是|为)|(?:is|are|(?:would|should|must) be)\b|(?=[:：]))"
    r"(?:[\s*_]{0,4}[:：])?"
    r"|(?:最终答案|\bfinal answer)[*_】 ]{0,4}(?=\n)|【(?:最终)?答案】[:：]?|<(?:final_)?answer>"
    r"|(?:^|\n)(?:\**(?:答|(?-i:A))\**[:：]|####(?= ?[-$]?\d))|(?<=[。，])答[:：]",
    re.IGNORECASE,
)
_FINAL = re.compile(r"最终|最后|final|<answer>|####", re.IGNORECASE)
_SUPPOSES = re.compile(
    r"(?:如果|假如|假设|若|有人"
    r"|\b(?:if|whether|suppose|assum\w+|some|might)\b)[^。.,，:：;\n]{0,24}$"
    r"|(?:wrong|incorrect|tempting|错误的?) ?$",
    re.IGNORECASE,
)
_RETRACTS = re.compile(
    r"\b(?:wait|actually|oops|correction|mistake|on second thought|that(?: is|'s| was) wrong)\b"
    r"|不对|等等|更正|纠正|错了",
    re.IGNORECASE,
)
# What follows "the answer is" in a remark on the answer.
_COMMENTS = re.compile(
    r"\s*(?:(?:indeed )?(?:correct|right|helpful|based|consistent|reasonable)\b"
    r"|(?:正确|对|合理)的)",
    re.IGNORECASE,
)
_LEADS_ON = re.compile(r"\d ?=|^let\b|^we\b|^first\b|首先|我们|答案[是为]", re.IGNORECASE)
_ASSIGNMENTS = re.compile(r"(?:[-* $]*[A-Za-z](?:_?\{?\d\}?)? ?=[^=\n]+(?:\n|$)){2,}")
_FENCE = re.compile(r"(?:```\w*|\$\$|\\\[)[ \t]*\n|\\\[")
_BOX = re.compile(r"\\(?:boxed|fbox|framebox)\s*\{")
_OTHER_BOXES = re.compile(
    r"<\|(?:begin_of_box|box_start)\|>(.{0,1000}?)<\|(?:end_of_box|box_end)\|>"
    r"|[\[◁]answer[\]▷](.{0,1000}?)[\[◁]/answer[\]▷]"
    r"|\\boxed +([^\s{$]+)",
    re.DOTALL | re.IGNORECASE,
)
_BETWEEN_BOXES = re.compile(
    r"(?:[\s$,，、]|\\[()]|\\q?quad|\\text\{|\})*(?P<joint>or|或者?|and|和)?(?:[\s$}]|\\[()]|\\q?quad)*"
    r"(?P<name>\w(?:_\{?\d\}?)? ?= ?)?"
)
_TOKEN = re.compile(r"<[|｜][\w▁]{1,30}[|｜]>|</s>|<(?:end_of_turn|eos)>")
NEXT_QUESTION = re.compile(
    r"\n[ \t#*\[【]*(?:(?:(?:Next|New|Another) )?(?:[Qq]uestion|Q|[Pp]roblem|Exercise"
    r"|Human|User|USER|问题?|题目|下一题|用户) ?\d{0,3}\**[:：\]】]"
    r"|(?:Question|Problem)(?: \d{1,3})?\**\n)"
    r"|(?<=[.。]) ?(?:Question|Q|问题)[:：]"
    r"|<[|｜](?:im_end|im_start|endoftext|eot_id|end|user|end▁of▁sentence)[|｜]>|<end_of_turn>|</s>"
)
_WRAPPED = re.compile(
    r"\*\*(.+)\*\*|\$\$?((?:\\\$|[^$])+)\$?\$|\\[(\[]((?:(?!\\[)\]]).)+)\\[)\]]"
    r"|\\(?:text|mathrm|textbf|mathbf)\{([^{}]+)\}|\\boxed\{(.+)\}|\[\[([^\[\],]+)\]\]|【([^【】]+)】"
    r"|`(.+)`|[\"“「《]([^\"“「《]+)[\"”」》]|<([^<>]+)>",
    re.S,
)
_SENTENCE_END = re.compile(
    r"。(?!或)|(?<![A-Z]\b)(?<!\b[A-Z][a-z])\.\**\s+(?=[A-Z])(?!Or\b)|[,，]\s*(?:because|since|因为)"
)


def stated_in(reply: str) -> str:
    """Its last boxed or announced answer, or all of a reply that is only a few words."""
    text = own_part(reply, lambda part: bool(announced_in(part)) or is_brief(part))
    if announced := announced_in(text):
        return announced
    return unwrapped(text) if is_brief(text) else ""


def is_brief(text: str) -> bool:
    return 0 < len(text) <= _LONGEST_BARE and "\n" not in text


def own_part(reply: str, has_answer: Callable[[str], bool]) -> str:
    """Up to where a model that has answered goes on to ask, and answer, a question of its own.

    Each model's own way to box an answer is written as TeX's.
    """
    text = reply.strip().replace("\r\n", "\n")
    text = _OTHER_BOXES.sub(lambda box: f"\\boxed{{{''.join(box.groups(''))}}}", text)
    # Some models reason by asking themselves questions, from the first line on.
    asks_itself = NEXT_QUESTION.match(f"\n{text}") and text.lower().count("final answer") == 1
    for question in list(NEXT_QUESTION.finditer(text))[:10]:
        before = _without_tokens(text[: question.start()])
        if not asks_itself and has_answer(before):
            return before
    return _without_tokens(text)


def announced_in(text: str) -> str:
    """What it boxes, or calls its answer, last."""
    boxes = list(_BOX.finditer(text))
    mark = _deciding_mark(text, boxes)
    if boxes and (not mark or boxes[-1].start() >= mark.end()):
        return _last_boxes(text, boxes)
    if not mark:
        return ""
    rest = re.split(r"</(?:final_)?answer>", text[mark.end() :])[0].lstrip("*_ \t\r\n")
    if fence := _FENCE.match(rest):
        rest = rest[fence.end() :].lstrip()
    if listed := _ASSIGNMENTS.match(rest):
        return ", ".join(unwrapped(line.strip("-* ,")) for line in listed[0].splitlines())
    line = rest.partition("\n")[0]
    if '"' in mark[0]:
        # The value in a JSON object.
        line = re.split(r",\s*\"|,$|\}\s*$", line)[0]
    return unwrapped(_SENTENCE_END.split(line)[0])


def unwrapped(text: str) -> str:
    """With no emphasis, quotation marks or signs of TeX around it, and no full stop."""
    for _layer in range(5):
        text = text.strip().rstrip(".。").strip()
        if wrapped := _WRAPPED.fullmatch(text):
            text = next(group for group in wrapped.groups() if group)
    return text.strip("* ").removesuffix("\\]").strip()


def _without_tokens(text: str) -> str:
    return _TOKEN.sub("", text).strip()[-_LONGEST_REPLY:]


def _deciding_mark(text: str, boxes: list[re.Match[str]]) -> re.Match[str] | None:
    marks = [mark for mark in _MARK.finditer(text) if _announces(mark)]
    if not marks:
        return None
    # "I hope this answer is of use" must not take the place of one that was announced.
    final = [mark for mark in marks if _FINAL.search(mark[0])]
    labelled = [mark for mark in marks if mark[0].endswith((":", "：", "】"))]
    firm = (final or labelled)[-1:] + boxes[-1:]
    if not firm:
        return marks[-1]
    last = max(firm, key=lambda each: each.start())
    if _RETRACTS.search(text, last.end(), marks[-1].start()):
        return marks[-1]
    if last.re is _BOX:
        return None
    # "Answer: 5 * 3 = 15, so the answer is 15" has its working after the label.
    labelled_words = _SENTENCE_END.split(text[last.end() :].strip().partition("\n")[0])[0]
    if not final and (_LEADS_ON.search(labelled_words) or len(labelled_words.split()) > 5):
        return marks[-1]
    return last


def _announces(mark: re.Match[str]) -> bool:
    text = mark.string
    if mark[0].endswith((":", "：", "】", ">")):
        # "A:" followed by "B:" is a list.
        return mark[0].strip("\n*:：") != "A" or not re.search(r"\n\**B\**[:：]", text)
    before = text[max(0, mark.start() - 40) : mark.start()]
    remark = _COMMENTS.match(text, mark.end()) and mark.start() > len("The ")
    return not _SUPPOSES.search(before) and not remark


def _last_boxes(text: str, boxes: list[re.Match[str]]) -> str:
    """Boxes that stand side by side are one answer, such as two roots, or two guesses."""
    contents = [_braced(text, box.end()) for box in boxes[-10:]]
    boxes = boxes[-10:]
    # A box that holds only another is that one.
    answer = unwrapped(contents[-1])
    for at in reversed(range(len(boxes) - 1)):
        end = boxes[at].end() + len(contents[at]) + 1
        gap = text[end : boxes[at + 1].start()]
        between = _BETWEEN_BOXES.fullmatch(gap[:60])
        if not gap or not between or "\n" in gap or contents[at] == contents[at + 1]:
            break
        joint = f" {between['joint']} " if between["joint"] else ", "
        answer = unwrapped(contents[at]) + joint + answer
    return answer


def _braced(text: str, start: int) -> str:
    depth = 1
    for brace in re.finditer(r"(?<!\\)[{}]", text[start:]):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return text[start : start + brace.start()]
    return ""
