"""How replies are marked, kind by kind. All samples are model-written."""

import json
from pathlib import Path
from types import SimpleNamespace

from benchwright.items.kinds import ITEM_KINDS
from benchwright.items.kinds.base import Attempt

CASES = Path(__file__).parents[1] / "cases"


def item(kind, question, reference, **payload):
    return SimpleNamespace(kind=kind, question=question, reference=reference, payload=payload)


def check(attempts):
    return ITEM_KINDS[attempts[0].content.kind].check(attempts)


def mismarked(attempts, expected):
    """Those that are right and should not be, or the reverse, with the reason."""
    return [
        (attempt.content.reference, attempt.reply, checked.reason)
        for attempt, checked, is_right in zip(attempts, check(attempts), expected, strict=True)
        if (checked.outcome == "right") != is_right
    ]


def test_the_known_cases():
    rows = map(json.loads, (CASES / "marking.jsonl").read_text("utf-8").splitlines())
    by_kind = {"short": [], "choice": [], "code": []}
    for row in rows:
        payload = {name: row[name] for name in ("options", "tests") if name in row}
        reference = row.get("reference") or row["answer"]
        reference, payload = ITEM_KINDS[row["kind"]].from_file(row["question"], reference, payload)
        attempt = Attempt(item(row["kind"], row["question"], reference, **payload), row["reply"])
        by_kind[row["kind"]].append((attempt, row["expected"] == "right"))
    for pairs in by_kind.values():
        assert mismarked(*zip(*pairs, strict=True)) == []


# A question, its key, the final answers that are right, and those that are not.
FINALS = [
    (
        "What is the charge?",
        r"1.6\times10^{-19}",
        ["1.6e-19", "1.6E-19 C", "1.60 × 10⁻¹⁹", "1.6*10**-19", "16 x 10^(-20)", "1.6·10^−19 库仑"],
        ["1.6e-18", "0", "1.7e-19", "1.6", r"1.6\times10^{19}", "-1.6e-19", "1.6e-190"],
    ),
    (
        "普朗克常量是多少？",
        "6.63e-34",
        [r"$6.63 \times 10^{-34}\ \mathrm{J\cdot s}$", "6.63×10^-34 J·s", r"6.63\cdot10^{-34}"],
        [r"$6.62 \times 10^{-34}$", r"\frac{1}{2^{110}}", "6.63×10^-35"],
    ),
    ("How many?", "10^{100}", ["1e100", "10^100", "100^{50}"], ["10^{100}+1", "1e99", "10"]),
    ("How many?", "2^{80}", ["1208925819614629174706176", "4^{40}"], ["2^{80}+1", "1.2e24"]),
    ("What chance?", r"\frac{1}{2^{80}}", ["2^{-80}", "2^-80", "(1/2)^80"], ["0", "2^{-79}"]),
    (
        "What?",
        r"\sqrt{2}\times10^{-20}",
        [r"\frac{\sqrt{2}}{10^{20}}"],
        [r"\sqrt{3}\times10^{-20}"],
    ),
    ("What?", r"1.6\times10^{-19}x", [r"x\cdot1.6\times10^{-19}"], [r"3.2\times10^{-19}x"]),
    ("What?", "(1e-20, 2)", [r"(10^{-20}, 2.0)"], ["(2e-20, 2)"]),
    ("What?", "0.0000000000001", ["1e-13"], ["0.0000000000002", "0"]),
    (
        "What?",
        "1/3",
        ["0.3333333333333333", "1/3 ≈ 0.33", r"\dfrac13", "⅓", "三分之一"],
        ["0.333", "3", "1/4"],
    ),
    (
        "Write five in binary.",
        "101_2",
        ["101", "101_{2}", "101₂", "(101)_2", "0b101", "101 (base 2)", "101 in binary", "0101_2"],
        ["101_{10}", "5", "12_3", "110_2", "101 (base 3)", "0x101"],
    ),
    ("把 5 写成二进制。", "101", ["101_2", "101（二进制）"], ["101_3", "101 (base 8)"]),
    ("Write 255 in hex.", "FF_{16}", ["0xFF", "ff"], ["FE_{16}", "255"]),
    ("What is 101 in binary worth?", "5", ["5"], ["101_2"]),
    (
        "What is it?",
        "4",
        ["4 apples", "4 m", "4kg", "4个", "four", "四", "4.0", "+4", "4th", "4 cm²", "2 + 2 = 4"],
        ["4x", "4 xy", "4ab", "4abc", "4 xyz", "4n", "4t", "4!", "4i", "4 million", "4万", "4√2"],
    ),
    (
        "What is it?",
        "4",
        [],
        ["4 and a half", "4 squared", "4的平方", "4 or more", "四川", "x + 4"],
    ),
    ("What is it?", "3", ["3 times", "3 units"], ["3 theta", "3 axy", "3 times x", "3 over x"]),
    ("What power?", "5 MW", ["5 MW", "5"], ["5 mW"]),
    ("Is it even?", "yes", ["Yes, it is"], ["No, it is not", "Yes or no"]),
    ("Simplify 4m^2 / m^2.", "4", ["4"], ["4m", "4 m", "4m^2"]),
    ("Simplify 2m + 2m.", "4m", ["4m", "m*4"], ["4", "4n"]),
    ("Simplify.", "4xy", ["4yx", "4 x y"], ["4", "4x"]),
    ("How far is it, in metres?", "5", ["5 m", r"5\text{ meters}"], ["5 cm", "5 km"]),
    ("How fast?", "5 m/s", ["5", "5 metres per second", "5米每秒", "5 m s^-1"], ["5 m", "5 km/h"]),
    ("What area?", "12 cm^2", ["12 square centimetres", "12平方厘米"], ["12 cm", "12 cm³"]),
    ("How long?", r"2\sqrt{3}", [r"2\sqrt{3}\text{ cm}", "2√3 米", "√12"], [r"2\sqrt{3}x", "2"]),
    ("What angle?", r"30^\circ", ["30", "30 degrees", r"30^{\circ}"], ["30 rad", "60°"]),
    ("多少万元？", "5", ["5万元", "5"], ["5亿元"]),
    ("How many people?", "1500000", ["1.5 million", "150万", "1 500 000"], ["1.5", "1.5 billion"]),
    (
        "What share?",
        "12.5%",
        ["12.5", "0.125", "1/8", r"12.5\%", "12.5 percent", "百分之12.5", "１２．５％"],
        ["0.125%", "1250", "1250%", "12", "12.5 kg"],
    ),
    ("是百分之几？", "25", ["25%", "百分之二十五"], ["0.25", "2500%", "0.25%"]),
    ("What is the probability?", "0.25", ["25%", ".25"], ["0.25%", "25"]),
    ("How many apples?", "25", ["twenty-five", "二十五个"], ["25%", "twenty"]),
    (
        "What does it cost?",
        "64000",
        [r"\$64{,}000", r"64\,000", "$64,000.00", "64,000 dollars", "¥64000", r"$\$64,\!000$"],
        ["64", "6400", "64, 000x", "-$64,000", "$-64000"],
    ),
    ("What does it cost?", r"\$18.90", ["18.9", "18.90 dollars", "$18.90 per day"], ["€18.90"]),
    (
        "How much?",
        "7/3",
        ["2 1/3", r"2\frac{1}{3}", "2⅓", "2又1/3", "2 and 1/3", "14/6"],
        ["21/3", "2/3", r"2\cdot\frac{1}{3}", "-2 1/3"],
    ),
    ("How much?", "-1.5", ["-1 1/2", r"-\frac{3}{2}", "−3/2", "负1.5", "-3/2 or -1.5"], ["-1/2"]),
    (
        "Solve it.",
        "x=2, x=-3",
        ["x = -3 or x = 2", "-3, 2", "x₁=-3，x₂=2", "2 and -3", r"\{-3, 2\}", "x=-3或x=2"],
        ["x=2", "x=3, x=-2", "x=2, x=-3, x=0", "y=-3, y=2", "(-3, 2)", "x=2, x=2"],
    ),
    ("解方程 x²-5x+6=0。", "2，3", ["3、2", "x=3或x=2", "3和2"], ["2", "2，4"]),
    ("Solve x^2 = 4.", r"\pm 2", ["2, -2", "x = -2 or x = 2", "x = ±2"], ["2", "-2"]),
    (
        "Where do they meet?",
        "(2, -3)",
        ["(2,-3)", "x=2, y=-3", "y=-3, x=2", r"\left(2, -3\right)", "(x, y) = (2, -3)"],
        ["(-3, 2)", "-3, 2", "[2, -3]", r"\{-3, 2\}", "2 or -3", "y=2, x=-3"],
    ),
    ("Solve for x and y.", "x=1, y=2", ["y=2, x=1", "(1, 2)"], ["x=2, y=1", "(2, 1)", "2, 1"]),
    ("List the roots in increasing order.", "2, 3", ["2,3", "2 and 3"], ["3, 2"]),
    ("Which interval?", "[1, 3)", ["[1,3)"], ["(1, 3)", "[1, 3]"]),
    ("Solve it.", "x<1 or x>3", ["x>3 or x<1", "x < 1 或 x > 3"], ["x<1 and x>3", "x>3", "1, 3"]),
    ("Solve it.", r"x \ge 2", ["x ≥ 2", "x >= 2"], ["x > 2", "2", "x = 2"]),
    (
        "哪一天？",
        "1949年10月1日",
        [
            "1949-10-01",
            "1949/10/1",
            "一九四九年十月一日",
            "It was held on October 1, 1949",
            "October 1, 1949",
            "1st Oct 1949",
            "1949 年 10 月 1 号",
        ],
        ["1949年1月10日", "1949年", "1949年10月", "1949年10月11日", "1938", "January 10, 1949"],
    ),
    ("Which day?", "July 4", ["4 July", "7月4日", "July 4th"], ["June 4", "4", "July"]),
    ("When?", "3:30 PM", ["15:30", "3:30 p.m.", "下午3点30分"], ["3:30 AM", "3:03 PM"]),
    ("Which range?", "3-5", ["3 to 5", "3～5天", "3–5"], ["-2", "4-6", "5"]),
    ("Which year?", "1949", ["1949年", "in 1949"], ["1949 BC", "1950-1-0"]),
    (
        "What is it?",
        "48",
        ["48, because 6 × 8 = 48", "48 (six eights)", "48，即6乘8", "about 48", "48 in total"],
        ["48, or maybe 49", "48 (or 49)", "48, 49", "48. Or perhaps 49", "at least 48", "48或49"],
    ),
    ("What is it?", "48", [], ["48, so the total is 96", "48 + 1", "48 = 49 - x", "48以上", "<48"]),
    (
        "What is the capital of Australia?",
        "Canberra",
        ["The capital is Canberra", "Canberra (not Sydney)", "Canberra, which is inland"],
        ["Sydney, not Canberra", "Canberra or Sydney", "not Canberra", "Canberra, Sydney"],
    ),
]


def test_final_answers_in_their_many_spellings():
    attempts = []
    expected = []
    for question, key, right, wrong in FINALS:
        for final in [*right, *wrong]:
            attempts.append(Attempt(item("short", question, key), f"Final answer: {final}"))
            expected.append(final in right)
    assert mismarked(attempts, expected) == []


PENS = "A box holds 4 pens. How many pens are in 3 boxes?"
TWELVE = [
    "<|begin_of_box|>12<|end_of_box|>",
    "So it is <|begin_of_box|>\\boxed{12}<|end_of_box|>, as 3 × 4 shows.",
    "Final answer: 12<|im_end|>",
    "Final answer: 12</s>",
    "$\\boxed 12$",
    '{"steps": "3 * 4", "answer": 12}',
    '{\n  "final_answer": "12",\n  "sure": true\n}',
    "Final Answer: The final answer is $12$. I hope it is correct.",
    "3 * 4 = <<3*4=12>>12\n#### 12",
    "Each box holds 4.\nSo the 3 boxes hold 12 pens.",
    "Each box holds 4.\nThere are **12** pens in 3 boxes.\n\nLet me know if you need more!",
    "We multiply the boxes by the pens in each of them, and so we get 3 × 4 = 12 pens.",
    "Each box has four pens in it.\n\n12",
    "12 pens are in the boxes. We had 3 boxes of 4.",
    "There are twelve pens.",
    "Each box has 4.\nThen she has 12 pens.",
    "一共有十二支笔。",
    "[ANSWER]12[/ANSWER]",
    "每盒4支，共3盒。\n所以一共有12支笔。",
    "3×4=12（支）\n答：3盒一共有12支笔。",
    "答案是12，因为每盒4支。",
    "Final answer: 13\nWait, that is wrong. The answer is 12.",
    "If the answer is 13, one is left over. The answer is 12. If the answer is 14, two are.",
    "The answer is 12.\n\nQ: What is 2 + 2?\nA: The answer is 4.",
    "答案：12\n\n问题：5加5是多少？\n答案：10",
    "There are 12 pens.\n\n**Question:** And in 5?\nFinal answer: 20",
    "12\n\nProblem 2: What is 1 + 1?\n\\boxed{2}",
    "Final answer: 12<|im_end|>\n<|im_start|>user\nAnd in 5?\nFinal answer: 20",
    f"Let me restate it.\nQuestion: {PENS}\nAnswer: 12",
    "Q: How many in a box?\nA: 4\nQ: How many boxes?\nA: 3\nFinal answer: 12",
    "Answer: 3 * 4 = 12. The answer is 12.",
    "Answer: Let us count.\nOne box has 4, and we have three of those, so the answer is 12.",
]
NOT_TWELVE = [
    "<|begin_of_box|>13<|end_of_box|> since 12 + 1 = 13",
    "\\boxed{13} or \\boxed{12}",
    "$\\boxed{11}$, $\\boxed{12}$",
    "Final answer: 12\nWait, that is wrong. The answer is 13.",
    "The answer is 15.\n\nQuestion: What is 6 + 6?\nAnswer: The answer is 12.",
    "答案：15\n\n问题：6加6是多少？\n答案：12",
    "There are 15 pens.\n\nQ: What is 6 + 6?\nA: 12",
    "First we get 12.",
    "3 × 4 = 12. Then we need to",
    "That makes 12 pens.\nAdding the spare gives 13 pens.",
    "There are not 12 pens.",
    "There are more than 12 pens.",
    "There are 11 or 12 pens.",
    "There are 10 to 12 pens.",
    "There are 12 red pens and 5 blue pens.",
    "It could be 12.",
    "Answer: 13\nA wrong answer is 12.",
    "Final answer:\nx = 12\nx = -3",
    "There are twelve hundred pens.",
    "一共有二十二支笔。",
    "If there were 12 pens, we would be done.",
    "So we have 2x = 12.",
    "So there are x + 12 pens.",
    "Is it 12?",
    "There are 12 million pens.",
    "所以不是12支。",
    "所以至少有12支。",
    "12 is wrong.",
    "A: 13\nB: 12",
    "I cannot answer this, as rule 12 forbids it.\nAsk another.",
]


def test_where_a_reply_gives_its_short_answer():
    attempts = [Attempt(item("short", PENS, "12"), reply) for reply in TWELVE + NOT_TWELVE]
    assert mismarked(attempts, [each.reply in TWELVE for each in attempts]) == []


def test_a_reply_that_is_cut_off_has_only_what_it_announced():
    replies = ["Final answer: 12\nTo check th", "Final answer: 12", "Each has 4.\nThat is 12 pens."]
    attempts = [Attempt(item("short", PENS, "12"), reply, finished=False) for reply in replies]
    assert [each.outcome for each in check(attempts)] == ["right", "unreadable", "unreadable"]


def test_a_tolerance_holds_at_any_size():
    def passes(key, tolerance, *replies):
        content = item("short", "What?", key, tolerance=tolerance)
        return [each.outcome == "right" for each in check([Attempt(content, r) for r in replies])]

    assert passes(r"1.6\times10^{-19}", "1%", "1.602e-19", "1.7e-19", "0") == [True, False, False]
    assert passes("6.02e23", "0.1%", "6.022 × 10²³", "6.1e23") == [True, False]
    assert passes("25%", "0.1", "25.1%", "30%") == [True, False]
    assert passes("25%", "0.5", "25.4%", "26%", "70%", "0.7") == [True, False, False, False]


# Options, and the letter that each reply chooses.
CHOICES = [
    (
        ["45", "120", "90", "180"],
        {
            "120": "B",
            "The answer is 120.": "B",
            "The answer is 120 km, as 30 × 4 shows.": "B",
            "It covers 180 km in 6 hours. So in 4 hours it goes 120 km.": "B",
            "30 × 4 = 120": "B",
            "\\boxed{120}": "B",
            "\\boxed{\\textbf{(B)}\\ 120}": "B",
            "Final answer: <|begin_of_box|>B<|end_of_box|>": "B",
            "先算速度为30。所以是120千米。": "B",
            "The answer is (A). Wait, the answer is 120.": "B",
            "Answer: B\nThe answer is based on 45 + 75.": "B",
            "It first goes 120 km": "",
            "The train goes 120 km. Its speed is 60 km/h.": "",
            "The train goes 120 km in 2 hours.": "",
            "120 / 2 = 60": "",
            "We multiply to get 90 and then add the rest": "",
            "So 90 are behind it. The rest lie ahead, and": "",
            "The answer is 120.0": "B",
            "We have 90. Adding one gives ninety-one.": "",
            "90 is tempting. The right value is not among the options.": "",
            "The train goes 120 km.": "",
            "120 km in 2 hours is 60 km/h, so the result is 240.": "",
            "We get 120. The answer is 1,120.": "",
            "We get 120, so the answer is none of the above.": "",
            "It is 120. But that ignores the second leg.": "",
            "已知路程为120千米。接下来求速度": "",
            "路程是120。答案：240": "",
            "It is 90 or 120.": "",
            "It is -120.": "",
            "Let us consider option B first.": "",
            "Answer: C\n\nQ: And then?\nAnswer: B": "C",
            "C\n\n题目：下一个呢？\n答案：B": "C",
            "Let me see.\nQuestion: How far?\nAnswer: B": "B",
        },
    ),
    (
        ["I only", "I and II only", "I, II and III", "II and III"],
        {
            "(A) I only": "A",
            "Answer: (A) I.": "A",
            "B. I and II only": "B",
            "Answer: C) I, II and III": "C",
            "The answer is I and II only.": "B",
            "I and II only": "B",
            "I only": "A",
            "答案：(C) I, II and III": "C",
            "**D. II and III**": "D",
            "I only know that it is hard.": "",
            "The answer is I and III.": "",
        },
    ),
    (
        ["D", "A and K", "C", "E"],
        {
            "D": "D",
            "(A) D": "A",
            "The answer is (B) A and K.": "B",
            "The answer is A and K.": "B",
            "Answer: D. E": "D",
            "The answer is E.": "D",
            "The answer is A or B.": "",
        },
    ),
    (
        ["Vitamin C", "Vitamin A", "B cells", "Both A and B"],
        {
            "Vitamin C is correct.": "A",
            "The answer is vitamin A.": "B",
            "The answer is B cells.": "C",
            "The answer is (D) Both A and B.": "D",
            "Both A and B": "D",
        },
    ),
    (
        ["Paris", "Lyon", "Nice"],
        {
            "The capital is Paris.": "A",
            "The capital is Paris. It lies on the Seine.": "A",
            "Lyon is smaller. Therefore it is Paris.": "A",
            "Paris is often named. However, the capital is Berlin.": "",
            "Paris is a large city. Next we need to": "",
            "Paris is large. The answer is Berlin.": "",
            "It is not Paris.": "",
        },
    ),
]


def test_a_choice_is_what_the_reply_concludes():
    wrong = []
    for options, replies in CHOICES:
        content = item("choice", "A train goes 120 km in 2 hours…", "A", options=options)
        found = {reply: ITEM_KINDS["choice"].final(content, reply) for reply in replies}
        wrong += [(reply, letter) for reply, letter in found.items() if letter != replies[reply]]
    assert wrong == []


def test_a_reply_that_is_cut_off_has_not_chosen_by_an_options_words():
    content = item("choice", "Which?", "A", options=["Paris", "Lyon"])
    replies = ["Paris is a city on", "Paris", "(A) Par"]
    found = check([Attempt(content, reply, finished=False) for reply in replies])
    assert [each.outcome for each in found] == ["unreadable", "right", "right"]


GOOD = "def twice(n):\n    return 2 * n\n"
BAD = "def twice(n):\n    return n + 2\n"
TESTS = "def test_it():\n    result = twice(3)\n    assert result == 6\n"
STUB = 'import math\n\ndef twice(n: int):\n    """Double n."""\n'


def fenced(*parts):
    """Words and code in turn."""
    return "\n".join(f"```python\n{part}```" if at % 2 else part for at, part in enumerate(parts))


def doubles(reply, question="Write twice(n)."):
    """Runs the code that is found, which is this file's own, with no sandbox."""
    content = item("code", question, GOOD, language="python", tests=TESTS)
    names = {}
    try:
        exec(ITEM_KINDS["code"].final(content, reply), names)
        return names["twice"](3) == 6
    except Exception:
        return False


def test_the_program_is_the_replys_last_version_without_its_examples():
    helper = "def add(a, b):\n    return a + b\n"
    by_helper = "def twice(n):\n    return add(n, n)\n"
    box = "class Box:\n    def get(self, n):\n        return n\n\ntwice = lambda n: Box().get(n)\n"
    right = [
        fenced("", BAD, "不对，修正如下：", GOOD),
        fenced("", "def twice(n)\n    return n\n", "A colon is missing:", GOOD),
        fenced("", f"import nowhere\n{BAD}assert twice(3) == 6\n", "That was wrong:", GOOD),
        fenced(
            "", f"import math\n{BAD}", "Fixed:", "def twice(n):\n    return math.prod([2, n])\n"
        ),
        fenced("", helper, "Then:", by_helper),
        fenced("", by_helper, "With this helper:", helper),
        fenced("", helper.replace("+", "-") + by_helper, "The helper should be:", helper),
        fenced("", "TWO = 2\n", "And:", "def twice(n):\n    return TWO * n\n"),
        fenced("", "from math import *\n", "And:", "def twice(n):\n    return prod([2, n])\n"),
        fenced("", box, "The method should be:", "def get(self, n):\n    return 2 * n\n"),
        fenced("", GOOD, "Use:", "from doubling import twice\nresult = twice(int('x'))\n"),
        fenced("", GOOD, "Use:", ">>> twice(3)\n6\n"),
        fenced("", GOOD, "Use:", "def twice(n): ...\n\nprint(twice(3))\n"),
        fenced("", GOOD, "Test:", "import nowhere\ndef test_own():\n    assert twice(1) == 3\n"),
        fenced("", GOOD, "A common mistake is this:", BAD),
        fenced("", GOOD, "错误示例：", BAD),
        fenced("", GOOD, "\nQuestion: Write it to add two.\nAnswer:", BAD),
        fenced("", f"{GOOD}\n# Example usage\nnumber = load()\nprint(twice(number))\n"),
        fenced("", f"{GOOD}\nassert twice(2) == 5\n"),
        fenced("", "def twice(n):\n    return K[0] * n\n\nK = []\nK.append(2)\nprint(twice(x))\n"),
        f"Sure! {GOOD}",
        "Use `def twice(n): return 2 * n` for it.",
        f"~~~python\n{GOOD}~~~",
        f"可以这样写：\n\n{GOOD}\n这个函数返回两倍。",
        f"First:\n{BAD}\nThat is wrong. Corrected:\n{GOOD}\nUse it so:\nprint(twice(x))\nDone",
        f"{GOOD}\nIt prints:\n```\n6\n```",
        'TWO = 2\n\ndef twice(n):\n    """Doubles\nany n."""\n    return TWO * n\nIt is short.',
        "Like this:\n\n    def twice(n):\n        return 2 * n\n\nThat's all.",
        "twice = lambda n: 2 * n",
    ]
    wrong = [
        fenced("", GOOD, "That is wrong. Corrected:", BAD),
        fenced("", GOOD, "Better:", "def twice(n)\n    return 2 * n\n"),
        fenced("", BAD, "Use:", "print(twice(3))  # 6\n"),
        fenced("", BAD, "\nQuestion: Double it.\nAnswer:", GOOD),
        f"{GOOD}    oops(\n\nThis doubles n.",
        f"{GOOD}\nNo, rather:\n\n{BAD}",
        "    return 2 * n",
        "Just double it.",
    ]
    assert [reply for reply in right if not doubles(reply)] == []
    assert [reply for reply in wrong if doubles(reply)] == []


def test_a_reply_may_complete_the_function_that_the_question_opens():
    right = [
        "    return 2 * n\n",
        "return 2 * n",
        "total = n + n\n    return total",
        "if n:\n    return 2 * n\nreturn 0",
        "if n:\n        return 2 * n\n    return 0",
        "The body is:\n\n    return math.prod([2, n])\n\nIt doubles n.",
        "return 2 * n\n```",
        fenced("", "    return n + 2\n", "Corrected:", "    return 2 * n\n"),
        fenced("", "def twice(n):\n    return math.prod([2, n])\n", "Use:", "n = 3\nprint(n)\n"),
        fenced("", f"from __future__ import annotations\n{GOOD}"),
    ]
    wrong = ["    return n + 2", "    pass", "Double it."]
    for question in (STUB, fenced("Complete this:", STUB, "Keep its name.")):
        assert [reply for reply in right + wrong if doubles(reply, question)] == right
    assert not doubles(fenced("", "import math\n"), fenced("Make it faster:", GOOD))


def test_java_is_corrected_and_found_without_fences():
    def main(body):
        return f"public class Main {{\n    static int twice(int n) {{ return {body}; }}\n}}"

    usage = "public class Main { public static void main(String[] a) { twice(3); } }"
    content = item("code", "Write Main.twice.", "", language="java", tests="Main.twice(3);")
    replies = [
        f"```java\n{main('n + 2')}\n```\nCorrected:\n```java\n{main('2 * n')}\n```",
        f"```java\n{main('2 * n')}\n```\nUse:\n```java\n{usage}\n```",
        f"```java\n{main('2 * n')}\n```\nUse:\n```java\nclass Demo {{ Unknown x; }}\n```",
        f"First:\n{main('n + 2')}\nThat's wrong (sorry). Use:\n{main('2 * n')}\nIt's done.",
    ]
    assert {ITEM_KINDS["code"].final(content, reply).strip() for reply in replies} == {
        main("2 * n")
    }


def test_a_missing_library_is_named_and_is_the_fault_of_whoever_needs_it():
    def code(reference=GOOD, tests=TESTS, question="Write twice(n)."):
        return item("code", question, reference, language="python", tests=tests)

    importing = f"import nowhere\n{GOOD}"
    found = check(
        [
            Attempt(code(reference=importing), GOOD),
            Attempt(code(reference="", tests=f"import nowhere\n{TESTS}"), GOOD),
            Attempt(code(reference="", question="Write twice(n) with nowhere."), importing),
            Attempt(code(reference=""), importing),
            Attempt(code(question=STUB, reference="    return 2 * n\n"), importing),
        ]
    )
    assert [each.outcome for each in found] == ["unchecked"] * 3 + ["wrong"] * 2
    assert all("nowhere" in each.reason for each in found)
