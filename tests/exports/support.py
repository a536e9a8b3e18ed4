EVIDENCES = [{"url": "https://example.org/", "quote": "Wombat\u2028二"}]
# Items that trip readers up. Every reference has "wombat" in it, and the private one "quoll".
AWKWARD = [
    {"id": 7, "question": "=1+1", "reference": "wombat", "category": "math", "evidences": None},
    {
        "id": "a-1",
        "question": 'Fill in {{ x }} and {% y %}.\r\n\n"好"\u2028,\x1b',
        "reference": "[1, 'wombat']",
        "category": "专业能力",
        "subcategory": "历史",
        "evidences": EVIDENCES,
    },
    {"id": 9, "question": "#N/A", "reference": "wombat " + "😀" * 17_000, "category": "math"},
    {"id": 10, "question": "2026-01-02", "reference": "wombat", "split": "dev"},
    {"id": 11, "question": "Is it a quoll?", "reference": "wombat", "split": "private"},
]
# Model-written items of every kind, in two groups of categories and in a category with no group.
MIXED = [
    {
        "id": "zh",
        "question": "长城为什么修在山脊上？",
        "reference": "便于瞭望和防守。",
        "category": "专业能力",
        "subcategory": "历史",
        "evidences": EVIDENCES,
    },
    {"id": "poem", "question": "Write a line about rain.", "category": "文本写作"},
    {
        "id": "why",
        "question": "Why is ice slippery?",
        "reference": "A film.",
        "category": "专业能力",
    },
    {
        "id": "sky",
        "question": "Why is the sky blue?",
        "reference": "Scatter.",
        "category": "专业能力",
    },
    {
        "id": "sea",
        "question": "Why is the sea salty?",
        "reference": "Rock.",
        "category": "专业能力",
    },
    {
        "id": "sum",
        "kind": "short",
        "question": "Expand (x+1)^2.",
        "reference": "x^2+2x+1",
        "category": "数学计算",
    },
    {
        "id": "day",
        "kind": "short",
        "question": "Which day follows 2026-01-01?",
        "reference": "2026-01-02",
        "accepted": ["the second"],
        "category": "逻辑推理",
    },
    {
        "id": "red",
        "question": "Which is a colour?",
        "options": ["Cold", "Red {{ x }}"],
        "answer": "B",
        "category": "!function os.abort, \"'",
    },
    {
        "id": "twice",
        "question": "Write twice(n).",
        "reference": "def twice(n):\n    return 2 * n",
        "tests": "def test_it():\n    assert twice(3) == 6",
        "category": "逻辑推理",
    },
    {
        "id": "dev",
        "kind": "short",
        "question": "Which day follows 2026-03-01?",
        "reference": "2026-03-02",
        "split": "dev",
    },
]


def release(cli, version="1.0", name="s"):
    cli("set", "approve", "p", name, "--as", "cora")
    return cli("release", "p", version, "--set", name, "--json").json


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
