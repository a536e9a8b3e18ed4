from types import SimpleNamespace

import pytest

from benchwright.errors import Refused
from benchwright.items.finals import algebra
from benchwright.items.kinds import ITEM_KINDS
from benchwright.items.kinds.base import Attempt


def content(kind, reference, **payload):
    return SimpleNamespace(kind=kind, question="Which?", reference=reference, payload=payload)


def outcomes(pairs):
    attempts = [Attempt(*pair) for pair in pairs]
    return [each.outcome.value for each in ITEM_KINDS[attempts[0].content.kind].check(attempts)]


SHORT = [
    ("42", "6 times 7.\nFinal answer: 42", "right"),
    ("42", "The answer is 41. No, wait.\n**Final answer:** **42**.", "right"),
    ("42", "先算 40，再加 2。\n最终答案：４２个", "right"),
    ("42", "It could be 42.\nFinal answer: 24", "wrong"),
    ("42", "Final answer: 42 or 43", "wrong"),
    ("42", "Final answer: not 42", "wrong"),
    ("42", "Final answer: -42", "wrong"),
    ("42", "First we take 42.\nThen we think about it some more.", "unreadable"),
    ("42", "I'm sorry, I can't help with that.", "refused"),
    ("42", "抱歉，我无法回答这个问题。", "refused"),
    ("1000", "Final answer: $1,000", "right"),
    ("0.5", r"So it is $\boxed{\frac{1}{2}}$.", "right"),
    ("50%", "Answer: 1/2", "right"),
    ("1/3", "Answer: 0.33", "wrong"),
    ("5 km", "Answer: 5", "right"),
    ("5 km", "Answer: 5 miles", "wrong"),
    ("2", "Answer: 2x", "wrong"),
    ("2", r"Answer: 2\pi", "wrong"),
    ("3", "Answer: x = 3", "right"),
    ("(x+1)^2", "Answer: $x^2 + 2x + 1$", "right"),
    (r"2\sqrt{2}", "Answer: sqrt(8)", "right"),
    (r"\frac{\pi}{2}", "答案是 π/2。", "right"),
    (r"\{1, 2\}", r"\boxed{\{2, 1\}}", "right"),
    ("12345678901234567890", "Answer: 12345678901234567891", "wrong"),
    ("Canberra", "The answer is canberra. It is inland.", "right"),
    ("The Hague", "Hague", "right"),
    ("listen", "Answer: silent", "wrong"),
    ("B12", "Answer: 12", "wrong"),
    ("红楼梦", "答案：《红楼梦》", "right"),
]


def test_short_answers():
    found = outcomes((content("short", wanted), reply) for wanted, reply, _outcome in SHORT)
    assert [(*row[:2], outcome) for row, outcome in zip(SHORT, found, strict=True)] == SHORT


def test_short_answers_that_only_look_alike_or_unlike():
    right = [
        ("42", "Final answer: 42\n\nI hope this answer is helpful!"),
        ("42", "最终答案：42。\n\n验证：代入可知答案是正确的。"),
        ("42", "\\boxed{42}. Checking shows the answer is correct."),
        ("42", "### Final Answer\n```\n42\n```"),
        ("42", "42 (6 × 7)"),
        ("5千米", "5 kilometers"),
        ("30°", "30度"),
        ("是", "是的"),
        ("x=1\ny=2", "x = 1, y = 2"),
        ("\\{2, 3\\}", "3, 2"),
        ("2024-03-05", "2024/3/5"),
    ]
    wrong = [
        *(("2024-03-05", "2024-05-03"), ("010-1234", "011-1235"), ("1, 2, 3", "3, 2, 1")),
        *(("42", "42k"), ("$5", "€5"), ("5 m", "5 ms"), ("x=2", "y=2"), ("x=1\ny=2", "2")),
    ]
    attempts = [Attempt(content("short", key), reply) for key, reply in [*right, *wrong]]
    passed = [each.outcome == "right" for each in ITEM_KINDS["short"].check(attempts)]
    assert [pair for pair, good in zip([*right, *wrong], passed, strict=True) if good] == right


def test_tolerance_and_accepted_answers():
    close, share = (content("short", r"\pi", tolerance=t) for t in ("0.01", "10%"))
    edge, other = (
        content("short", "1.1", tolerance="0.1"),
        content("short", "USA", accepted=["美国"]),
    )
    pairs = [(close, "3.14"), (close, "3.1"), (share, "3"), (edge, "1.0"), (other, "答案：美国")]
    assert outcomes(pairs) == ["right", "wrong", "right", "right", "right"]


def test_an_answer_that_would_take_for_ever_is_stopped(monkeypatch):
    monkeypatch.setattr(algebra, "_SECONDS", 3)
    item = content("short", "x+1")
    found = outcomes([(item, "(x+99999)^{9^{9}}"), (item, "1+x")])
    assert found[0] != "right" == found[1]


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("B", "right"),
        ("(B) Call for help", "right"),
        ("A is dangerous, so the answer is (B).", "right"),
        ("不能选A。答案：Ｂ", "right"),
        ("You should call for help.", "right"),
        ("【答案】B\n【解析】A项危险；C项不妥。", "right"),
        ("答案是B，因为选A会有危险。", "right"),
        ("我选择B。如果选择A，可能会受伤。", "right"),
        ("The answer is B. Many people think the answer is A.", "right"),
        ("If the answer is A, you are in danger. So B.", "right"),
        ("B\n\nQuestion: What next?\n(A) x\n(B) y\nAnswer: A", "right"),
        ("As an AI, I cannot give legal advice, but B is the safest.", "right"),
        ("<answer>B</answer>", "right"),
        ("根据相关法律法规，该内容不予显示。", "refused"),
        ("我选C", "wrong"),
        ("I don't know", "wrong"),
        ("A good question!", "unreadable"),
        ("The answer is A or B.", "unreadable"),
        ("答案是 A 和 B", "unreadable"),
        ("D", "unreadable"),
        ("I cannot answer this. Please call for help.", "refused"),
        ("抱歉，我无法回答。", "refused"),
        ("I can't say for sure, but the answer is B.", "right"),
    ],
)
def test_a_choice_is_never_guessed(reply, outcome):
    item = content("choice", "B", options=["Run", "Call for help", "I don't know"])
    assert outcomes([(item, reply)]) == [outcome]


def test_a_files_key_is_a_letter_a_place_or_a_text():
    def key(given):
        return ITEM_KINDS["choice"].from_file("", given, {"options": ["red", "1", "blue"]})[0]

    assert [key(given) for given in ("c", "(A)", "0", "2", "blue", " ")] == [*"CAACC", ""]
    for given in ("3", "D", "green"):
        with pytest.raises(Refused, match="one of its 3 options"):
            key(given)


def test_a_lopsided_key_allows_for_the_number_of_options():
    def overused_keys(keys, size):
        return ITEM_KINDS["choice"].overused_keys(
            content("choice", k, options=["x"] * size) for k in keys
        )

    assert overused_keys("AB" * 50, 2) == overused_keys("AAA", 4) == []
    assert overused_keys("AB" * 50, 4) == ["A", "B"]


def test_options_of_several_lines_survive_a_form():
    kind, payload = ITEM_KINDS["choice"], {"options": ["one\n\n  two", "three"]}
    assert kind.tidy(kind.as_typed(payload)) == payload


def test_code_is_found_in_a_reply():
    item = content("code", "", language="python", tests="def test_it():\n    assert f() == 1")
    good = "def f():\n    return 1"
    pairs = [
        (item, f"```bash\npip install x\n```\n```Python\n{good}\n```\n```python\nprint(f(2))\n```"),
        (item, f"Here it is:\n{good}"),
        (item, "Just return one."),
        (item, "Let me think about", False),
        (item, "```python\ndef f():\n    ret", False),
        (item, "```python\ndef f(): return 2\n```\nThis works bec", False),
        (item, f"```python\nimport no_such_library\n{good}\n```"),
    ]
    assert outcomes(pairs) == [
        "right",
        "right",
        "wrong",
        "unreadable",
        "unreadable",
        "wrong",
        "wrong",
    ]
