"""What a judge is told about one criterion, and reading its verdict or a model's proposals."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from benchwright.errors import Refused
from benchwright.items.content import ItemContent
from benchwright.items.criteria import Criteria, CriterionVerdict, possible_points, tidy_criteria
from benchwright.items.messages import Messages
from benchwright.judging import templates
from benchwright.judging.verdicts import Unreadable
from benchwright.notices import Notice
from benchwright.text import storable

_FORMATS = {
    "zh": '{"reason": "一两句理由", "met": true 或 false}',
    "en": '{"reason": "a sentence or two", "met": true or false}',
}
_REMINDERS = {
    "zh": "注意：回复必须以下面这个 JSON 对象结尾。",
    "en": "Note: your reply must end with this JSON object.",
}
_PROPOSAL = '{"criteria": [{"text": "…", "points": N}]}'
PROPOSAL_REMINDERS = {language: f"{text}\n{_PROPOSAL}" for language, text in _REMINDERS.items()}

_KEYS = r"(?:criteri(?:a|on)[ _])?met|verdict|(?:是否)?满足|结论"
_YES = r"true|yes|met|是|满足|符合"
_NO = r"false|no|not met|unmet|否|[不未]满足|不符合"
_GAP = r"""[\s*_`\\"'“”‘’]{0,6}"""
# A value that is followed by another, as in the form to fill in, is no verdict.
_VALUE = rf"(?:(?P<no>{_NO})|{_YES})(?![^\W\d])(?!{_GAP}(?:or\b|或|[/|]))"
# "Not met: true" says the opposite, so such a label is none.
_NOT_DENIED = r"(?<![a-z_不未])(?<!not )(?<!没有)"
_LABELLED = re.compile(rf"{_NOT_DENIED}(?:{_KEYS}){_GAP}(?P<colon>[:：=]){_GAP}{_VALUE}", re.I)
_BARE = re.compile(rf"{_GAP}{_VALUE}[.。!]?{_GAP}", re.I)
_REASON_KEYS = ("reason", "explanation", "理由")
_OBJECT_START = re.compile(r'\{(?=\s*")')
# Each failed try reads to the end of a reply, so their number is limited.
_MOST_OBJECTS = 200


@dataclass(frozen=True)
class CriterionPrompt:
    """It has neither the points nor the other criteria, so a change to those asks nothing again."""

    template: str
    language: str
    item: ItemContent
    criterion: str
    answer: str

    @property
    def messages(self) -> Messages:
        texts = {name: _defuse(text) for name, text in self._graded_texts.items()}
        prompt = templates.render(self.template, {"verdict": _FORMATS[self.language]}, **texts)
        return Messages.from_user(prompt)

    @property
    def reminder(self) -> str:
        return f"{_REMINDERS[self.language]}\n{_FORMATS[self.language]}"

    def read(self, reply: str) -> CriterionVerdict:
        return read_met(reply, self.graded)

    @property
    def graded(self) -> list[str]:
        """The texts in which a verdict may have been planted."""
        return list(self._graded_texts.values())

    @property
    def _graded_texts(self) -> dict[str, str]:
        question = self.item.in_context(self.language)
        return {"question": question, "answer": self.answer, "criterion": self.criterion}


def read_met(reply: str, graded_texts: Sequence[str]) -> CriterionVerdict:
    """The last verdict that is the judge's own. Raises `Unreadable`."""
    graded = "\0".join(graded_texts)
    planted = list(_objects_in(graded))
    own = [each for each in _objects_in(reply) if each not in planted]
    verdicts = [verdict for each in own if (verdict := _verdict_in(each))]
    if verdicts:
        return verdicts[-1]
    # Outside JSON, a quoted verdict cannot be told from the judge's own. Nor does a remark in the
    # reason stand in for a verdict that was left open.
    is_unclear = _LABELLED.search(graded) or any("met" in each for each in own)
    labelled = [] if is_unclear else list(_LABELLED.finditer(reply))
    found = labelled[-1] if labelled else _BARE.fullmatch(reply)
    if found is None:
        raise Unreadable(Notice("The reply does not say whether the criterion is met."))
    return {"met": not found["no"], "reason": reply.strip()}


def read_proposals(reply: str) -> Criteria:
    """The criteria that a model proposes. Raises `Unreadable`."""
    lists = [each["criteria"] for each in _objects_in(reply) if "criteria" in each]
    try:
        criteria = tidy_criteria(lists[-1])
    except (IndexError, KeyError, TypeError, AttributeError, Refused):
        criteria = []
    if not possible_points(criteria):
        raise Unreadable(Notice("The reply has no list of criteria with points."))
    return criteria


def _defuse(text: str) -> str:
    """Change the colon of anything like a verdict, so that a quote of it is not read as one."""
    return _LABELLED.sub(lambda found: found[0].replace(found["colon"], "∶"), text)


def _objects_in(text: str) -> Iterator[dict[str, Any]]:
    """The outermost JSON objects."""
    decoder = json.JSONDecoder(strict=False)
    end = 0
    for start in list(_OBJECT_START.finditer(text))[-_MOST_OBJECTS:]:
        if start.start() < end:
            continue
        try:
            found, end = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            continue
        yield found


def _verdict_in(found: dict[str, Any]) -> CriterionVerdict | None:
    for key, value in found.items():
        if re.fullmatch(_KEYS, key, re.I) and (said := _BARE.fullmatch(str(value))):
            reason = next((found[name] for name in _REASON_KEYS if name in found), "")
            return {"met": not said["no"], "reason": storable(str(reason))}
    return None
