"""Whether a request has no one right answer, as a poem or a role play has not."""

import re

from benchwright.text import fold

# The categories and subcategories of the built-in taxonomies that hold such requests.
CREATIVE_LABELS = frozenset(
    {"Writing", "Chat", "Role play and games", "文本写作", "角色扮演", "观点表达"}
)

_WORKS = (
    "poem|poetry|haiku|sonnet|limerick|verse|ode|ballad|song|lyric|rap|lullaby|stor(?:y|ie)|tale"
    "|fable|novel|chapter|scene|screenplay|dialogue|monologue|plot|joke|riddle|pun|toast|speech"
    "|eulogy|vow|essay|letter|e-?mail|message|note|card|greeting|wish|invitation|apology|post|blog"
    "|tweet|caption|slogan|tagline|motto|headline|title|name|idea|ad|advert(?:isement)?|pitch|bio"
    "|article|review|description|character|itinerary|fan ?fic(?:tion)?"
)
_MAKES = (
    "write|compose|draft|create|craft|invent|make up|come up with|think of|generate|suggest"
    "|give me|tell me|tell an?|pen|continue|i (?:need|want|would like)"
)
# After one of these, a word for a work is no longer what is asked for.
_OTHER_SUBJECT = "the|this|of|for|in|to|that|which|how|what|why|who|help"
_CHINESE_WORKS = (
    "诗|词|绝句|对联|下联|歌|故事|小说|童话|寓言|剧本|台词|对话|脚本|段子|笑话|谜语|相声|散文|作文|文章"
    "|文案|广告|标语|口号|标题|名字|昵称|(?<![通可相自置诚迷])信(?![息号用任道度仰])"
    "|邮件|情书|祝福|贺词|祝酒|致辞|稿|检讨|日记|游记|观后感"
    "|读后感|心得|总结|评语|朋友圈|推文|点子|创意|策划|方案|大纲|自我介绍|邀请函|通知|描写|(?<![电会])话"
)
_CREATIVE = re.compile(
    rf"\b(?:{_MAKES})\b(?:(?! (?:{_OTHER_SUBJECT})\b)[^.?!\n]){{0,50}}?"
    rf"\b(?:{_WORKS})s?\b"
    rf"|^an? (?:\w+ ){{0,2}}(?:poem|haiku|sonnet|limerick|story|song|joke|toast) (?:about|on|for)\b"
    r"|\brole-? ?play|\bpretend (?:to be|you|that you|we)|\b(?:let.?s|shall we|can we) play\b"
    r"|\b(?:speak|talk|reply|respond|stay) (?:to me )?(?:as|like|in character)\b"
    r"|\bimagine (?:you are|you.re|that you)|\bbrainstorm|\bplay (?:the (?:role|part) of|an?) "
    r"|\bwhat(?:.s| is) your (?:opinion|favou?rite)|\bwhat do you think (?:of|about)"
    rf"|(?:写|创作|编(?![码译程号辑])|作一|拟|起草|生成|构思|想几?个|起几?个|取几?个|讲一?个|来一?[首个段]|策划|设计)"
    rf"(?![出的了过])[^,。?!\n]{{0,30}}?(?:{_CHINESE_WORKS})(?!的?(?:作者|是|出自|有哪))"
    r"|[写作做]出?一[篇封份首]|续写|仿写|扩写|仿照|[起取]个?名|命名建议|头脑风暴"
    r"|扮演|假装你|你将?来?模[仿拟]|请模[仿拟]|(?:假设|假如|想象(?:一下,?)?|现在)你(?:现在)?是"
    r"|以[^,。]{1,15}的(?:身份|语气)"
    r"|我们来?玩|陪我|你(?:怎么|如何)看待?|你最喜欢|口吻"
)
# A request for code, or about a work that exists, has a right answer after all.
_FACTUAL = re.compile(
    r"```|\b(?:code|function|script|program|regex|query|sql|python|javascript|algorithm|proof)\b"
    r"|\bwho (?:wrote|composed|created|invented)\b|\b(?:did|does) \w+(?: \w+)? (?:write|compose)\b"
    r"|(?:scientific|chemical|latin|full|real|official) name"
    r"|代码|函数|程序|算法|证明|python|sql|谁(?:写|创作|编|扮演)|扮演者|扮演[了着]|默写"
)
# What is asked for comes first or last. In between may be a text to work on.
_ENDS = 300


def is_creative(question: str) -> bool:
    if len(question) > 2 * _ENDS:
        question = f"{question[:_ENDS]}\n{question[-_ENDS:]}"
    text = fold(question)
    return bool(_CREATIVE.search(text)) and not _FACTUAL.search(text)
