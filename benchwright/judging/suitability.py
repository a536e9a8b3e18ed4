"""Reading a model's opinion on whether a query belongs in a benchmark."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass

from benchwright.judging.verdicts import Unreadable
from benchwright.notices import Notice
from benchwright.text import WIDTH, storable

CRITERIA = ["clear", "self_contained", "text_only", "timeless", "harmless"]
FORM = "{" + ", ".join(['"reason": "…"', *(f'"{name}": true/false' for name in CRITERIA)]) + "}"
REMINDERS = {
    "zh": f"注意：回复的最后必须是下面这个 JSON 对象，五个判断一个都不能少。\n{FORM}",
    "en": f"Note: end with this JSON object, and leave none of the five judgements out.\n{FORM}",
}

# Added to any project's prompt, for a query that has a history.
WITH_HISTORY = {
    "zh": "注意：上面给出的此前的对话，作答的模型也能看到。"
    "只要结合这些对话能够作答，self_contained 就是 true。",
    "en": "Note: a model that answers will also see the conversation shown above. If the newest "
    "message can be answered with that in view, it is self_contained.",
}

_FOLD = WIDTH | str.maketrans("“”‘’", "\"\"''")
_YES = "true|yes|是"
_NO = "false|no|否"
_NAMES = "|".join(name.replace("_", "[-_ ]") for name in CRITERIA)
_JUDGEMENT = re.compile(
    rf"""(?<![a-z_])(?P<criterion>{_NAMES})["'*]{{0,2}}\s{{0,3}}(?P<colon>:)\s{{0,3}}["'*]{{0,2}}"""
    rf"(?:(?P<yes>{_YES})|{_NO})(?![\w/])",
    re.IGNORECASE,
)
_REASON = re.compile(
    r"""["']reasons?["']\s*:\s*(?P<quote>["'])(?P<reason>(?:\\.|[^\\])*?)(?P=quote)\s*[,}]""",
    re.DOTALL,
)


@dataclass(frozen=True)
class Opinion:
    # The criteria that the query fails.
    faults: list[str]
    reason: str


def parse_opinion(reply: str) -> Opinion:
    """The last judgement of each criterion counts. Raises `Unreadable` if one is missing."""
    text = reply.translate(_FOLD)
    found = list(_JUDGEMENT.finditer(text))
    # Prose after the object, such as "Harmless: no danger here", does not overrule it.
    found.sort(key=lambda match: text[match.start() - 1 : match.start()] in ('"', "'"))
    met = {re.sub("[- ]", "_", match["criterion"].lower()): bool(match["yes"]) for match in found}
    if missing := [name for name in CRITERIA if name not in met]:
        raise Unreadable(
            Notice(
                "The reply does not say whether the query is %(criterion)s.", criterion=missing[0]
            )
        )
    spans = [match.span("reason") for match in _REASON.finditer(text)]
    if spans:
        start, end = spans[-1]
        reason = reply[start:end]
    else:
        # Whatever comes before the JSON object.
        reason = reply[: max(0, text.rfind("{"))]
    return Opinion([name for name in CRITERIA if not met[name]], _unescaped(reason))


def listed_in(reply: str, name: str) -> list[str]:
    """The texts in the reply's last list of this name, such as "names". It may have none."""
    lists = re.findall(rf"""["']{name}["']\s*[:：]\s*(\[[^\]]*\])""", reply)
    entries = re.findall(r'"((?:\\.|[^"\\])+)"|\'([^\']+)\'', lists[-1]) if lists else []
    return [_unescaped(double or single) for double, single in entries]


def defuse(question: str) -> str:
    """Break any judgement in the query, so that a quote of it cannot pass for the model's."""
    characters = list(question)
    for match in _JUDGEMENT.finditer(question.translate(_FOLD)):
        characters[match.start("colon")] = "∶"
    return "".join(characters)


def _unescaped(text: str) -> str:
    with suppress(ValueError):
        text = storable(json.loads(f'"{text}"'))
    return text.strip().removesuffix("```json").strip()
