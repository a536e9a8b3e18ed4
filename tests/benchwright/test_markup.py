import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchwright.diffing import changes
from benchwright.ui.markup import has_markup, to_html


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**Bold** and `a<b`", "<strong>Bold</strong> and <code>a&lt;b</code>"),
        ("`x` 2*3*4 and __init__", "2*3*4 and __init__"),
        (
            r"$a_1 < b$ or \(c\)",
            '<span class="math inline">a_1 &lt; b</span> or <span class="math inline">c</span>',
        ),
        ("\\[\nx^2\n\\]", '<span class="math block">\nx^2\n</span>'),
        ("From $5 to $10", "From $5 to $10"),
        ("```python\nimport a\n```", '<span class="kn">import</span>'),
        ("```nonesuch\n<b>\n```", "&lt;b&gt;"),
        ("|a|b|\n|-|-|\n|$|x|$|2|", '<td><span class="math inline">|x|</span></td>\n<td>2</td>'),
        ("\\(P(a|b)\\) | b\n--|--", '<th><span class="math inline">P(a|b)</span></th>'),
        ("|a|b|\n|-|-|\n|`x || y`|2|", "<td><code>x || y</code></td>"),
        ("|US$|HK$|\n|-|-|\n|$5|$39|", "<td>$5</td>\n<td>$39</td>"),
        ("# Title", '<p class="heading">Title</p>'),
    ],
)
def test_markdown_code_and_tex(text, html):
    assert html in to_html(text)


def test_plain_text_is_not_taken_for_markdown():
    assert not has_markup("1. First\n    indented, 2*3*4, a_b_c")
    assert has_markup("A list:\n- one")


PIECES = [
    "<script>",
    "<img src=x onerror=a>",
    "![a](http://a.test/a)",
    "[a](javascript:a)",
    "[a](/logout/)",
    "$",
    "$$",
    "```",
    "`",
    "\\(",
    "\\)",
    "\n",
    '"',
    "|",
    "**",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_markup_in_a_text_stays_text(text):
    assert not re.search(r'<(script|img)|href="(?!http://a.test)', to_html(text))


def test_english_differs_by_word():
    assert changes("the cat sat", "the car sat") == [
        ("same", "the "),
        ("out", "cat"),
        ("in", "car"),
        ("same", " sat"),
    ]


@given(*[st.text("ab 北京\n😀", max_size=30)] * 2)
def test_the_changes_give_both_texts(old, new):
    steps = changes(old, new)
    assert "".join(text for kind, text in steps if kind != "in") == old
    assert "".join(text for kind, text in steps if kind != "out") == new
