"""Names and street addresses. Rules cannot tell private from famous, so a person decides."""

import re
from typing import NamedTuple

from benchwright.text import HAN

NAME = "personal-name"
ADDRESS = "street-address"


class Suspect(NamedTuple):
    check: str
    words: str


_SURNAME = (
    "(?:欧阳|司马|上官|诸葛|[王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁谢宋唐许韩邓冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁"
    "任卢姚沈钟姜崔谭陆范汪廖石金韦贾夏付方邹熊白孟秦邱侯江尹薛闫段雷龙黎史陶贺毛郝顾龚邵万覃武钱戴严莫孔向常張劉陳楊黃趙吳孫鄭])"
)
_RELATIVE = (
    "wife|husband|son|daughter|mother|father|mom|dad|brother|sister|friend|boss|colleague"
    "|manager|neighbou?r|girlfriend|boyfriend|landlord|client|patient"
)
_CAPITALISED = r"[A-Z][a-zà-ÿ]+(?:[ '-][A-Z][a-zà-ÿ]+){0,2}"
_STREET = (
    "Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Lane|Ln|Drive|Court|Terrace|Way|Place|Parkway"
)
_FLAT = r"(?:\d{1,4}(?:号楼|[栋幢座楼层室]|单元))"
# Each is a check's name, a quick pattern and the full one. The full one is tried only on a text
# that matches the quick one.
_RULES = [
    (
        NAME,
        "y (?:full )?name|ull [Nn]ame:",
        rf"(?i:my (?:full )?name is|my name's|full name:) ({_CAPITALISED})",
    ),
    (
        NAME,
        f"y (?:{_RELATIVE})",
        rf"\b[Mm]y (?:{_RELATIVE})(?:'s name is| is called| named|,)? ({_CAPITALISED})",
    ),
    (NAME, r"M(?:rs?|s)\.? ", rf"\b((?:Mr|Mrs|Ms)\.? {_CAPITALISED})"),
    (NAME, "I(?: a|['’])m [A-Z]", r"\bI(?: am|['’]m) ([A-Z][a-z]+ [A-Z][a-z]+)(?=[,.]| and| from)"),
    (NAME, "egards,|incerely,", r"(?:[Rr]egards|Sincerely),\s{1,4}([A-Z][a-z]+ [A-Z][a-z]+)"),
    (
        NAME,
        "叫|名字|姓名|联系|收[件货]人",
        rf"(?:我叫|我的?名字[叫是]|姓名[:：是为]|(?:联系|收件|收货)人[:：是]?|请联系|我的?"
        rf"(?:同事|朋友|老板|同学|儿子|女儿|老公|老婆|房东)叫) ?({_SURNAME}[{HAN}]{{1,2}})",
    ),
    (NAME, "我是|本人", rf"(?:我是|本人)({_SURNAME}[{HAN}]{{1,2}})(?=[，,。 ])"),
    (
        ADDRESS,
        rf" (?:{_STREET})\b",
        rf"\b(\d{{1,5}}[A-Za-z]? (?:(?:[A-Z][a-z]*\.?|\d+(?:st|nd|rd|th)) ){{1,3}}(?:{_STREET}))\b",
    ),
    (
        ADDRESS,
        r"[路街道巷同弄][\d一二三四五六七八九十]{1,5}[号號]",
        rf"((?:[{HAN}]{{2,3}}[省市区县镇]){{0,4}}[{HAN}]{{2,4}}(?:路|街|大道|巷|胡同|弄)[\d一二三四五六七八九十]{{1,5}}[号號](?!线){_FLAT}{{0,4}})",
    ),
    (ADDRESS, r"[区园寓厦苑]\d", rf"([{HAN}]{{2,4}}(?:小区|花园|公寓|大厦|苑){_FLAT}{{1,4}})"),
]
_COMPILED = [(check, re.compile(quick), re.compile(full)) for check, quick, full in _RULES]
_ANY_QUICK = re.compile("|".join(quick for _check, quick, _full in _RULES))
_MAX_FOUND = 20


def find_suspects(text: str) -> list[Suspect]:
    if not _ANY_QUICK.search(text):
        return []
    found = {
        Suspect(check, words): None
        for check, quick, full in _COMPILED
        if quick.search(text)
        for words in full.findall(text)
    }
    return list(found)[:_MAX_FOUND]
