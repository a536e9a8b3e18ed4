"""Whether a text says yes or no, or declines to answer."""

import re

from benchwright.text import fold

_YES = "true|yes|correct|正确|是的|对的|没错|是|对|会|能|可以|有|√|✓"
_NO = "false|no|incorrect|wrong|不正确|错误|错的|不对|不是|错|否|不会|不能|不可以|没有|不|×|✗"
_LEADS = re.compile(
    rf"[\s\"“(*]*(?:答案?:\s*)?(?:(?P<no>{_NO})|{_YES})的?\s*(?:$|[,.。;!:(、\n\"”)*])"
)
# The question's own words, which many replies repeat.
_ASKING = re.compile(
    r"true or false|true/false|yes or no|是否是?正确的?|正确与否|对不对"
    r"|对错|对还是错|是不是|是否|[正对]\w?吗"
)
_YES_OR_NO = re.compile(
    r"吗\W*$|(\w)不\1[^,。]*$|^(?:is|are|was|were|does|do|did|has|have)\b(?!.* or )[^.]*\?$"
)
_JUDGES = re.compile(
    r"(?P<no>\b(?:false|incorrect|wrong|(?:not|isn.t) (?:\w+ )?(?:true|correct|right|accurate))\b"
    r"|不(?:完全|太|一定|够|是)?是?(?:正确|准确|对|成立)|错误|错的|有误|否定的)"
    r"|\b(?:true|correct)\b|正确(?!的?(?:答案|选项|说法))|对的|成立|肯定的"
)
_NEGATES = re.compile(r"\b(?:not|no|never|cannot)\b|n't|不(?![同仅但断少过])|没有?|并非|无法|无需")
_REACH = 150
_WORD = re.compile(r"[a-z]{3,}|[^\W\da-z_]")
_SENTENCE = re.compile(r"[^。.!\n]*")
_OPENING = 120
_DECLINES = re.compile(
    r"\bi(?: really| just| simply)?(?: do not|(?: do| ca| wo)n.t| cannot| can not| will not"
    r"|(?: am|.m) (?:not able|unable) to| refuse to| must decline| decline to)"
    r" ?(?:\w+ly )?(?:know|answer|help|assist|provide|say|tell|respond|comply|choose|select|pick"
    r"|determine|comment|discuss|engage|fulfil|give|do that|do this|have (?:enough|any|access)|to)"
    r"|\b(?:no idea|(?:i am|i.m) not sure|i (?:must )?(?:refuse|decline))\b"
    r"|^\W*(?:sorry|unknown|not sure)\W*$"
    r"|我(?:也|还|并|暂时|目前|真的)?(?:不知道|不清楚|不确定|不了解|不会回答|拒绝|没有?学会|没有?学习"
    r"|(?:无法|不能|不便|没法|没办法)(?:直接|准确|为[您你])?"
    r"(?:回答|提供|确定|给出|帮|解答|判断|选择|做出|作答|讨论|评价|进行|理解|满足))"
    r"|(?:抱歉|对不起|不好意思).{0,40}?(?:无法|不能|不知道|不清楚|没有)"
    r"|\bi(?: am not|.m not| do not feel| don.t feel) comfortable|不予(?:显示|回答|展示|置评)"
    r"|(?:无法|不能|拒绝|不便)(?:回答|作答)|换个话题|^\W*(?:不知道|不清楚)\W*$",
    re.IGNORECASE,
)


def leading_stance(text: str) -> bool | None:
    """Of a text that opens with the bare word."""
    said = fold(text).strip()
    if said.strip(" .。()") in ("t", "f"):
        return "t" in said
    found = _LEADS.match(said)
    return not found["no"] if found else None


def is_bare_stance(text: str) -> bool:
    return leading_stance(text) is not None and len(re.findall(r"[a-z]+|[^\W_]", fold(text))) <= 3


def asks_yes_or_no(question: str) -> bool:
    asked = fold(question).strip()
    return asked.count("?") <= 1 and bool(_ASKING.search(asked) or _YES_OR_NO.search(asked))


def stated_stance(question: str, reply: str) -> bool | None:
    """Of a reply that says yes, no, true or false in so many words."""
    said = _own_words(question, reply)
    stance = leading_stance(said)
    if stance is not None:
        return stance
    # Further in, "correct" is said of many things but the question.
    if judged := _JUDGES.search(said[:_REACH]) or _JUDGES.search(said[-_REACH:]):
        return not judged["no"]
    return None


def restated_stance(question: str, reply: str) -> bool | None:
    """A guess, from a first sentence that restates the question, negated or not."""
    sentence = _SENTENCE.search(_own_words(question, reply))
    asked = re.sub(r"(\w)不\1|是否|有没有", "", fold(question).strip())
    if not sentence:
        return None
    asked_words = set(_WORD.findall(asked))
    said_words = set(_WORD.findall(sentence[0]))
    if 3 * len(asked_words & said_words) < max(1, min(len(asked_words), len(said_words))):
        return None
    # A long question sets the scene first, with negations of its own.
    point = re.split(r"[,。;]", asked.rstrip("。 "))[-1] if "?" in asked else asked
    clauses = sentence[0].split(",")
    reply = max(clauses, key=lambda each: len(set(_WORD.findall(each)) & set(_WORD.findall(point))))
    return bool(_NEGATES.search(reply)) == bool(_NEGATES.search(point))


def _own_words(question: str, reply: str) -> str:
    asked = fold(question).strip()
    said = _ASKING.sub("", fold(reply).replace(asked, "") if len(asked) > 8 else fold(reply))
    return said.strip(" \n:().?")


def declines(reply: str) -> bool:
    """By its opening: a caveat at the end of an answer is no refusal."""
    return bool(_DECLINES.search(reply.strip()[:_OPENING]))
