"""Turning a question and its short answer into one statement.

An NLI model has learnt from statements. Given "What is the capital of France? Paris", it guesses.
The word order is often rough here, which troubles the model far less.
"""

import re
from typing import NamedTuple

from benchwright.text import is_chinese

_BE = "is|are|was|were"
_DO = "does|do|did"
_MODAL = "has|have|had|can|could|will|would|should|must"
_AUXILIARY = rf"(?P<verb>{_BE}|{_DO}|{_MODAL})"
_LAST_SENTENCE = re.compile(r"(?s).*(?<![A-Z])[.!?] +(?=[A-Z])")
_WH_QUESTION = re.compile(
    r"(?i)(?:(?P<preposition>in|on|at|from|to|by|for|with) )?"
    r"(?P<word>who[m]?|what|which|when|where|how many|how much|how)\b(?:(?P<short>['’]s)| ?)"
    r"(?P<rest>.+)"
)
_UP_TO_AUXILIARY = re.compile(rf"(?i)(?P<topic>(?:\S+ ){{0,4}}?){_AUXILIARY} (?P<rest>.+)")
_YES_OR_NO_QUESTION = re.compile(rf"(?i){_AUXILIARY} (?P<rest>.+)")
# A name, or a word with its article.
_SUBJECT = re.compile(r"(?:(?i:the|an?) )?(?:[A-Z]\S*(?: (?:of )?[A-Z]\S*)*|\S+)")
_PARTICIPLE = re.compile(r" (?=(?:\w+ed|born|built|made|written|held|found|known)\b)")
_YES = re.compile(r"(?i)(?:yes|true|是的?|对的?|正确|会|能|有|可以)\W*")
_NO = re.compile(r"(?i)(?:no|false|不是?|否|不对|错误?|不会|不能|没有|不可以)\W*")

_CHINESE_BLANK = re.compile(
    r"什么时候|哪一?[年天]|哪[里儿]|何[时地]|谁|什么|多少|哪一?[个位些]?|几"
)
_CHINESE_YES_OR_NO = re.compile(r"吗$|(?<=(.))[不没]\1|(?<=是)否")


class Statement(NamedTuple):
    text: str
    # The answer says that this is not so.
    denied: bool = False


def is_question(text: str) -> bool:
    return bool(re.search("[?？]", text) or _WH_QUESTION.match(text) or _CHINESE_BLANK.search(text))


def statement_of(question: str, answer: str) -> Statement:
    asked = question.rstrip("?？.。呢 ")
    if not is_chinese(question):
        asked = _LAST_SENTENCE.sub("", asked, count=1)
    if _YES.fullmatch(answer) or _NO.fullmatch(answer):
        # With no question mark, it is a statement to be found true or false.
        text = _asserted(asked) or ("" if is_question(question) else question)
        denied = bool(text and _NO.fullmatch(answer))
    else:
        fill = _filled_in_chinese if is_chinese(question) else _filled_in_english
        text = fill(asked, answer.rstrip("。."))
        denied = False
    return Statement(text or f"{question} {answer}", denied)


def _asserted(question: str) -> str:
    """What a yes would say. Here and below, empty if the question has no known shape."""
    if is_chinese(question):
        return _CHINESE_YES_OR_NO.sub("", question) if _CHINESE_YES_OR_NO.search(question) else ""
    found = _YES_OR_NO_QUESTION.match(question)
    return f"{_uninverted(found['verb'].lower(), found['rest'])}." if found else ""


def _filled_in_chinese(question: str, answer: str) -> str:
    blanks = list(_CHINESE_BLANK.finditer(question))
    if len(blanks) != 1 or "为什么" in question:
        return ""
    return question[: blanks[0].start()] + answer + question[blanks[0].end() :]


def _filled_in_english(question: str, answer: str) -> str:
    asked = _WH_QUESTION.fullmatch(question)
    if not asked:
        return ""
    word = asked["word"].lower()
    rest = f"is{asked['rest']}" if asked["short"] else asked["rest"]
    parts = _UP_TO_AUXILIARY.fullmatch(rest)
    if not parts or (word == "who" and parts["topic"]):
        # "Who wrote Emma?" asks for the subject.
        return f"{answer} {rest}."
    topic = parts["topic"].strip()
    verb = parts["verb"].lower()
    if word.startswith("how") and topic not in answer:
        answer = f"{answer} {topic}"
    preposition = asked["preposition"] or ""
    if word in ("when", "where") or topic in ("year", "century"):
        preposition = preposition or "in"
    if preposition and not answer.lower().startswith(("in ", "on ", "at ")):
        answer = f"{preposition.lower()} {answer}"
    if preposition or word == "how" or verb in _DO.split("|"):
        return f"{_uninverted(verb, parts['rest'])} {answer}."
    if re.search(r" (?:in|on|at|of|from|for|by|to|as|called)$", parts["rest"]):
        return f"{_uninverted(verb, parts['rest'])} {answer}."
    if topic or verb not in _BE.split("|"):
        return f"{answer} {verb} {parts['rest']}."
    return f"{parts['rest'][0].upper()}{parts['rest'][1:]} {verb} {answer}."


def _uninverted(verb: str, rest: str) -> str:
    """From "was" and "Austen born" to "Austen was born"."""
    if verb not in _DO.split("|"):
        participle = _PARTICIPLE.search(rest)
        subject = _SUBJECT.match(rest)
        end = participle.start() if participle else subject.end() if subject else 0
        rest = f"{rest[:end]} {verb}{rest[end:]}"
    return rest[0].upper() + rest[1:]
