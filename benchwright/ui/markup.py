"""Users' Markdown, code and TeX as HTML. TeX is only marked here; KaTeX sets it in the browser."""

import re
from contextlib import suppress
from functools import cache
from typing import Any

import nh3
from django.utils.html import escape
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

# Markdown would swallow the indentation and the signs of text that was never meant as Markdown.
_LOOKS_LIKE_MARKUP = re.compile(
    r"`|\*\*\S|\$[^$\n]{1,500}\$|\$\$|\\[(\[]|\]\(https?:|^ {0,3}(?:#{1,6} |[-*>] |\|.{0,500}\|)",
    re.MULTILINE,
)
_BRACKETS = re.compile(r"\\\((?P<inline>.{1,2000}?)\\\)|\\\[(?P<display>.{1,2000}?)\\\]", re.DOTALL)
_LITERAL_SIGNS = re.compile(r"(?<=[A-Za-z0-9)])\*{1,2}(?=[A-Za-z0-9(])|_{1,99}")
# The line under a table's head, such as |---|:-:|.
_TABLE_RULE = re.compile(r"[ >]*+(?=.*\|)(?=.*-)[-:| \t]+")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
# As for the parser, a "$" with a space on its inner side or a digit on its outer side is money.
_MATHS_OR_CODE = re.compile(
    r"`[^`]{1,500}`|\$\$[^$]{1,500}\$\$|(?<![\d\\])\$(?!\s)[^$]{1,500}(?<!\s)\$(?!\d)"
    r"|\\\(.{1,500}?\\\)|\\\[.{1,500}?\\\]"
)
# Stands for a "|" while the text is parsed. Unicode reserves it for such use.
_HIDDEN_BAR = "\ufdd0"
_MAX_CHARACTERS = 50_000
# The parser's time grows with the square of the number of unclosed formulas.
_MAX_FORMULAS = 400
_TAGS = {"p", "br", "hr", "em", "strong", "s", "a", "code", "pre", "span", "div", "blockquote"}
_TAGS |= {"ul", "ol", "li", "table", "thead", "tbody", "tr", "th", "td"}


def has_markup(text: str) -> bool:
    small = len(text) <= _MAX_CHARACTERS and text.count("$$") <= _MAX_FORMULAS
    return small and bool(_LOOKS_LIKE_MARKUP.search(text))


def to_html(text: str) -> str:
    return nh3.clean(
        _markdown().render(_hide_bars_in_cells(text)).replace(_HIDDEN_BAR, "|"),
        tags=_TAGS,
        attributes={"a": {"href"}, "ol": {"start"}, **{t: {"class"} for t in ("p", "span", "div")}},
        # A wide block scrolls, and the keyboard must be able to reach it.
        set_tag_attribute_values={"a": {"target": "_blank"}, "pre": {"tabindex": "0"}},
        url_schemes={"http", "https"},
        url_relative="deny",
    )


def _hide_bars_in_cells(text: str) -> str:
    """Markdown cuts a table's row at each "|" before it looks for formulas such as $|x|$."""
    lines = text.replace("\r\n", "\n").split("\n")
    columns = 0
    for at, line in enumerate(lines):
        if not line.strip():
            columns = 0
        elif not columns and at and "|" in lines[at - 1] and _TABLE_RULE.fullmatch(line):
            columns = _count_cells(line)
            lines[at - 1] = _hide_surplus_bars(lines[at - 1], columns)
        elif columns:
            lines[at] = _hide_surplus_bars(line, columns)
    return "\n".join(lines)


def _hide_surplus_bars(row: str, columns: int) -> str:
    # A row that fits is left alone: |US$|HK$| is two cells.
    if _count_cells(row) <= columns:
        return row
    return _MATHS_OR_CODE.sub(lambda found: _CELL_BORDER.sub(_HIDDEN_BAR, found[0]), row)


def _count_cells(row: str) -> int:
    return len(_CELL_BORDER.split(row.strip(" \t>").removeprefix("|").removesuffix("|")))


@cache
def _markdown() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"html": False, "breaks": True, "highlight": _colour})
    # An image would have each reader's browser call another host.
    markdown.enable(["table", "strikethrough"]).disable(
        ["image", "lheading", "reference", "entity"]
    )
    dollarmath_plugin(
        markdown,
        allow_labels=False,
        allow_space=False,
        allow_digits=False,
        double_inline=True,
        renderer=lambda tex, _options: escape(tex),
    )
    markdown.inline.ruler.before("escape", "brackets", _parse_bracketed_tex)
    markdown.inline.ruler.before("emphasis", "product", _parse_literal_signs)
    # A text's own headings have no place in the page's outline.
    markdown.add_render_rule("heading_open", lambda *_: '<p class="heading">')
    markdown.add_render_rule("heading_close", lambda *_: "</p>")
    markdown.add_render_rule("math_inline_double", _render_display_maths)
    return markdown


def _render_display_maths(_renderer: Any, tokens: Any, at: int, *_rest: Any) -> str:
    return f'<span class="math block">{escape(tokens[at].content)}</span>'


def _parse_bracketed_tex(state: StateInline, silent: bool) -> bool:
    found = _BRACKETS.match(state.src, state.pos, state.posMax)
    if found:
        if not silent:
            kind = "math_inline" if found["inline"] else "math_inline_double"
            token = state.push(kind, "math", 0)
            token.content = found["inline"] or found["display"]
        state.pos = found.end()
    return bool(found)


def _parse_literal_signs(state: StateInline, silent: bool) -> bool:
    """2*3*4 is a product and __init__ a name; neither is emphasis."""
    found = _LITERAL_SIGNS.match(state.src, state.pos, state.posMax)
    if found:
        if not silent:
            state.pending += found[0]
        state.pos = found.end()
    return bool(found)


def _colour(code: str, language: str, _attributes: str) -> str:
    with suppress(ClassNotFound):
        return highlight(code, get_lexer_by_name(language), HtmlFormatter(nowrap=True))
    return ""
