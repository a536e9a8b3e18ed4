"""Where a text holds code, fenced or not. There, every character counts."""

import re
from collections.abc import Iterator

from benchwright.text import HAN

Span = tuple[int, int]

_MARKED = re.compile(
    r"(```|~~~)[\w+# ]{0,20}\n.*?(?:\1|\Z)|`[^`\n]+`|(?<![a-z])[a-z]{3,8}://[!-~]+?(?=[.,;:!?)]*(?![!-~]))"
    r"|&#?\w{2,8};",
    re.DOTALL | re.ASCII,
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
    r"|(?:else|try|except|finally):$"
    r"|(?:public|private|static|void|const|let|var|func|fn|function|int|float|char)\b.*[;={}]"
    r"|(?i:select)\b.*\bFROM\b|(?:INSERT INTO|UPDATE \w+ SET|DELETE FROM|CREATE TABLE)\b"
    r"|(?:\$|>>>) [a-z]|(?:sudo|git|pip|npm|rm|ls|grep|curl|docker|chmod|awk|sed) .*[-/|*$]"
    r"|[a-z_][\w.\[\]<> ]{2,60} ?[-+*]?= ?(?:.*;$|[\"'\[{])|[\w.]{3,60}\(.*\);$|return\b.*;$"
    r"|</?[a-z][^<>]{0,200}>",
    re.ASCII,
)
_LONGEST_STATEMENT = 400


def code_in(text: str) -> list[Span]:
    inline = [found.span() for pattern in (_MARKED, _CALL) for found in pattern.finditer(text)]
    return [*inline, *_blocks(text)]


def _blocks(text: str) -> Iterator[Span]:
    """Runs of statements, with the indented lines and closing braces that follow them."""
    at, start, end = 0, None, 0
    for line in text.splitlines(keepends=True):
        bare = line.strip()
        follows = start is not None and (line[0] in " \t\xa0}" or bare.endswith((";", "{")))
        if bare and (follows or _STATEMENT.match(bare[:_LONGEST_STATEMENT])):
            start, end = at + line.index(bare) if start is None else start, at + len(line.rstrip())
        elif bare and start is not None:
            yield start, end
            start = None
        at += len(line)
    if start is not None:
        yield start, end
