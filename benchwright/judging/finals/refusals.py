"""Whether a reply declines to answer."""

import re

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


def declines(reply: str) -> bool:
    """By its opening: a caveat at the end of an answer is no refusal."""
    return bool(_DECLINES.search(reply.strip()[:_OPENING]))
