"""The texts here are model-written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exports.diff.formatting import is_formatting


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("你好，世界！", "你好,世界!"),
        ("先洗菜；再切菜。", "先洗菜,再切菜."),
        ("Wash it; then cut it.", "Wash it,\xa0then  cut it.\n"),
        ("He said “no”…", 'He said "no"...'),
        ("It’s 5km — or so", "It's 5 km – or so"),
        ("甲、乙、丙", "甲，乙，丙"),
        ("x = 1 + 2", "x=1+2"),
        ("点（1，2）", "点(1, 2)"),
        ("1, 4, 81, 100", "1,4,81,100"),
        ("Run `a; b` now; then stop.", "Run `a; b`  now, then stop."),
        ("```\r\nx = 1\r\n```", "```\nx = 1\n```"),
        ("$a + b$", "$a+b$"),
        ("Python is old; it’s still used.", "Python is old,it's still used."),
    ],
)
def test_formatting(old, new):
    assert is_formatting(old, new)
    assert is_formatting(new, old)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("It is B.", "It is B♭."),
        ("It is so.", "It is so?"),
        ("Let's eat, Ann.", "Let's eat Ann."),
        ("Polish", "polish"),
        ("now here", "nowhere"),
        ("1 2", "12"),
        ("3.14", "3,14"),
        ("3.14", "3。14"),
        ("1.5 eggs", "1. 5 eggs"),
        ("1,000", "1, 000"),
        ("x²", "x2"),
        ("a - b", "a — b"),
        ("5' tall", '5" tall'),
        ("The matrix [1, 2; 3, 4]", "The matrix [1, 2, 3, 4]"),
        ("$f(x; a)$", "$f(x, a)$"),
        ("Try ls -l here", "Try ls-l here"),
        ('Split on " ".', 'Split on "".'),
        ("```java\nint a; int b;\n```", "```java\nint a, int b;\n```"),
        ("Run `a; b`.", "Run `a, b`."),
        ("这样写：\nint a = 1; int b = 2;", "这样写：\nint a = 1, int b = 2;"),
        ("def f(a):\n    return a", "def f(a):\nreturn a"),
        ("if x > 1:\n    a()\n    b()", "if x > 1:\n    a()\nb()"),
        ('调用print("好")即可', "调用print（“好”）即可"),
        ("Set a=1;b=2 first.", "Set a=1,b=2 first."),
        ('{"a": 1, "b": 2}', '{"a"：1，"b"：2}'),
        ("```shell-session\na; b\n```", "```shell-session\na, b\n```"),
        ("a = 1;\nb = 2;", "a = 1,\nb = 2,"),
        ("while True:\n    a\nb", "while True:\n    a\n    b"),
        ("server:\n  port: 80\n  host: a", "server:\n  port: 80\nhost: a"),
        ("p { color: red; margin: 0 }", "p { color: red, margin: 0 }"),
        ("echo '$HOME'", 'echo "$HOME"'),
        ("What does rm -rf /tmp/x do?", "What does rm -rf / tmp/x do?"),
        ("Why does this fail in bash?\nname = value", "Why does this fail in bash?\nname=value"),
        ("select a，b from users", "select a,b from users"),
        ("公式 =SUM(A1,B1) 不对", "公式 =SUM(A1，B1) 不对"),
        ("Match the regex a{2,3}b", "Match the regex a{2, 3}b"),
        ("求1，234的和", "求1,234的和"),
        ("See https://a.example/x;y", "See https://a.example/x,y"),
    ],
)
def test_wording(old, new):
    assert not is_formatting(old, new)
    assert not is_formatting(new, old)


texts = st.lists(st.sampled_from([*"a1好 \n,，;.。\"'`()-$…", "```\n", "def f(", "100"])).map(
    "".join
)


@given(texts, texts)
def test_formatting_never_covers_a_changed_letter_or_digit(old, new):
    assert is_formatting(old, old)
    if is_formatting(old, new):
        assert list(filter(str.isalnum, old)) == list(filter(str.isalnum, new))


def test_each_change_is_sorted_at_each_door(adopt, cli, cora):
    def row(number, **fields):
        return {"id": number, "question": f"Why {number}, then?", "reference": "So.", **fields}

    adopt("1", *map(row, range(1, 7)))
    adopt(
        "2",
        row(2, reference="<b>Not</b> so."),
        row(3, question="Why 3，then？"),
        row(4, evidences=[{"url": "", "quote": "So."}]),
        row(5, category="x"),
        row(6, evidences=[]),
        row(7),
    )
    diff = cli("diff", "p", 1, 2, "--json").json
    assert diff == cora.get("projects/p/releases/1/diff/2/")
    assert "| Wording | 1 | 2 |" in diff["notes"]
    assert diff.pop("notes") == cora.page("/p/p/releases/1/diff/2/?notes")
    changes = {"removed": [1], "wording": [2], "formatting": [3], "evidence": [4], "category": [5]}
    unchanged = {"split": [], "header": [], "criteria": [], "retired": {}}
    assert diff == {**changes, **unchanged, "added": [7], "rescore": [2, 5, 7]}
    assert "<ins>&lt;b&gt;Not" in cora.page("/p/p/releases/1/diff/2/")
    assert "Why 1, then?" in cora.page("/p/p/releases/1/diff/2/?kind=removed")
