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


def release(cli, version="1.0", name="s"):
    cli("set", "approve", "p", name, "--as", "cora")
    return cli("release", "p", version, "--set", name, "--json").json


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
