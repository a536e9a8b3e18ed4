"""Where a text holds code, fenced or not. There, every character counts."""

import re
from collections.abc import Iterator

from benchwright.text import HAN

Span = tuple[int, int]

# A fenced block, backticks, an HTML entity or a URL.
_DELIMITED = re.compile(
    r"(```|~~~)[ -_a-~]{0,80}\n.*?(?:\1|\Z)|`[^`\n]+`|&#?\w{2,8};"
    r"|(?<![a-z])[a-z]{3,8}://[!-~]{0,2000}[\w/=#]",
    re.DOTALL | re.ASCII,
)
# A command, a query, a formula or a rule of style, within a sentence.
_PHRASE = re.compile(
    r"(?<![\w-])(?:sudo|git|npm|rm|ls|cd|grep|docker|chmod|awk|sed|mkdir|pip install"
    r"|(?:echo|puts|curl)(?= [-$\"'“‘])) [ -~“”‘’]{1,120}"
    r"|(?i:select) [\w*]{1,40}(?: ?[,，] ?\w{1,40}){0,20} (?i:from) \w+"
    r"(?= (?i:where|order|group)\b|;|$|[^ -~])"
    r"|=[A-Z]{2,20}\([^()\n]{0,200}\)|\{ ?[a-z-]{2,30}: ?[^{}\n]{1,200}\}"
    r"|\w ?<- ?\w| :- [^\n]{1,200}",
    re.ASCII | re.MULTILINE,
)
# A text that names one of these is likely to hold code of a shape that is not known here.
ABOUT_CODE = re.compile(
    r"(?<![a-z])(?:regex|regular expression|bash|shell|sql|matlab|lisp|haskell|prolog|perl|ruby"
    r"|css|yaml|selector|makefile|python|java|javascript|compiler)(?![a-z])"
    r"|代码|报错|正则|命令行|脚本语言",
    re.IGNORECASE,
)
# A call within a sentence. Maths has its own short names, and prose puts a space before a bracket.
_CALL = re.compile(
    rf"(?<![\w.\\])(?!(?:arc)?(?:sin|cos|tan|cot|sec|csc)|log|exp|max|min|lim|sqrt|gcd|lcm|det|abs)"
    rf"[a-z_][\w.]{{2,60}}\((?:\"[^\"\n]{{0,200}}\"|'[^'\n]{{0,200}}'|[^()\n\"'{HAN}]){{0,200}}\)",
    re.ASCII,
)
_STATEMENT = re.compile(
    r"(?:def \w+\(|class \w+.*[:{]$|import [\w.]+(?:$|[;,*]| as )|from [\w.]+ import |#include\b)"
    r"|(?:if|elif|for|while|with|except)\b.*[=<>(\[].*[:{]$|for \w+(?:, ?\w+)* in \S+:$"
    r"|(?:else|try|except|finally|(?:if|elif|while) (?:not )?\w+):$"
    r"|[a-z](?: ?[-+*]?= ?[\w.()*/+ -]{1,60}|\+\+|--);$"
    r"|(?:public|private|static|void|const|let|var|func|fn|function|int|float|char)\b.*[;={}]"
    r"|(?i:select)\b.*\bFROM\b|(?:INSERT INTO|UPDATE \w+ SET|DELETE FROM|CREATE TABLE)\b"
    r"|(?:\$|>>>) [a-z]|(?:sudo|git|pip|npm|rm|ls|grep|curl|docker|chmod|awk|sed) .*[-/|*$]"
    r"|[a-z_][\w.\[\]<> ]{2,60} ?[-+*]?= ?(?:.*;$|[\"'\[{])|[\w.]{3,60}\(.*\);$|return\b.*;$"
    r"|</?[a-z][^<>]{0,200}>",
    re.ASCII,
)
_LONGEST_STATEMENT = 400


def code_in(text: str) -> list[Span]:
    inline = [
        found.span() for pattern in (_DELIMITED, _PHRASE, _CALL) for found in pattern.finditer(text)
    ]
    return [*inline, *_blocks(text)]


def _blocks(text: str) -> Iterator[Span]:
    """Runs of statements, with the indented lines and closing braces that follow them."""
    offset = 0
    start = None
    end = 0
    for line in text.splitlines(keepends=True):
        stripped = line.strip()
        follows = start is not None and (line[0] in " \t\xa0}" or stripped.endswith((";", "{")))
        if stripped and (follows or _STATEMENT.match(stripped[:_LONGEST_STATEMENT])):
            if start is None:
                start = offset + line.index(stripped)
            end = offset + len(line.rstrip())
        elif stripped and start is not None:
            yield start, end
            start = None
        offset += len(line)
    if start is not None:
        yield start, end
