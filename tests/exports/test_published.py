"""The layouts of published benchmarks. Every sample is model-written."""

import io
import json
from pathlib import Path

import pytest

from benchwright.errors import Refused
from benchwright.items.kinds import ITEM_KINDS
from benchwright.items.kinds.base import Attempt, Outcome
from curation.ingest.options import ColumnOptions
from curation.ingest.parsing import LogOptions, read_queries
from curation.sources.uploads import Upload
from exports.adopt.reading import read_files
from tests.model_server import says
from tests.support import finish_jobs

CASES = Path(__file__).parents[1] / "cases/benchmarks"
MMLU = {"no_header": True, "map": ["question=1", "options=2,3,4,5", "reference=6"]}
METALS = ["Oak", "Tin", "Wool"]


def upload(source, name="items"):
    """A case's name, a file's text, or rows."""
    if isinstance(source, list):
        source = "".join(json.dumps(row) + "\n" for row in source)
    elif "\n" not in source:
        source = (CASES / source).read_text("utf-8")
    return Upload(name, io.BytesIO(source.encode()))


def read_rows(*sources, skip_bad=False, **how):
    """The rows, and the warnings as one text."""
    uploads = [each if isinstance(each, Upload) else upload(each) for each in sources]
    warnings = []
    options = ColumnOptions(uploads=uploads, **how)
    files = read_files(uploads, options.for_reader(), skip_bad, warnings.append)
    return [row.parsed for file in files for row in file.rows], " ".join(warnings)


def read(*sources, **how):
    """The items, and the warnings as one text."""
    rows, warnings = read_rows(*sources, **how)
    return [row.content for row in rows], warnings


def outcomes(item, *replies):
    checked = ITEM_KINDS[item.kind].check([Attempt(item, reply) for reply in replies])
    return [each.outcome for each in checked]


def fenced(code):
    return f"```python\n{code}\n```"


@pytest.mark.parametrize(
    ("name", "how", "question", "options", "key"),
    [
        (
            "passage.jsonl",
            {},
            "Ida left at noon because the ferry was early.\n\nWhy did Ida leave?",
            ["The ferry was early", "It rained"],
            "A",
        ),
        ("list-in-a-cell.csv", {}, "Which bone", ["Ulna", "Femur", "Radius", "Tibia"], "B"),
        ("no-header.csv", MMLU, "Which planet", ["Mars", "Jupiter", "Venus", "Earth"], "B"),
        ("key-in-a-list.jsonl", {}, "Which is a metal?", ["Tin", "Oak", "Wool"], "A"),
        ("two-keys.jsonl", {"skip_bad": True}, "Which is a metal?", ["Tin", "Oak", "Wool"], "A"),
        ("number-as-key.jsonl", {}, "What is 1 + 1?", ["1", "2", "3", "4"], "C"),
        ("wrapped.json", {}, "1．下列属于哺乳动物的是（ ）", ["鲸", "鲨"], "A"),
    ],
)
def test_the_cases_of_multiple_choice(name, how, question, options, key):
    item = read(name, **how)[0][0]
    assert item.question.startswith(question)
    assert (item.kind, item.payload, item.reference) == ("choice", {"options": options}, key)


@pytest.mark.parametrize(
    "source",
    [
        [{"question": "Metal?", "options": ["A. Oak", "B. Tin", "C. Wool"], "answer": "B. Tin"}],
        [{"question": "Metal?", "options": ["(A)Oak", "(C)Tin", "(D)Wool"], "label": "C"}],
        [{"passage": None, "question": "Metal?", "options": METALS, "answer": None, "label": "B"}],
        [{"question": "Metal?", "options": dict(zip("ABC", METALS, strict=True)), "Answer": "b"}],
        [{"question": "Metal?", "choices": {"text": METALS, "label": [1, 2, 3]}, "answerKey": 2}],
        [
            {
                "question": {
                    "stem": "Metal?",
                    "choices": [{"text": t, "label": "ABC"[n]} for n, t in enumerate(METALS)],
                },
                "answerKey": "B",
            }
        ],
        [{"question": "Metal?", "mc1_targets": {"choices": METALS, "labels": [0, 1, 0]}}],
        [{"question": "Metal? A．Oak B．Tin\nC．Wool\n", "standard_answer": ["B"]}],
        "questionID,AnswerKey,question\nq1,2,Metal? (1) Oak (2) Tin (3) Wool\n",
        ",Question,A,B,C,D,Answer\n0,Metal?,Oak,Tin,Wool,,B\n",
        "question,choices,answer,correct_answer\nMetal?,['Oak' 'Tin' 'Wool'],1.0,2\n",
        "question,choices,answerKey\nMetal?,\"{'text': array(['Oak', 'Tin', 'Wool'], "
        "dtype=object), 'label': array(['A', 'B', 'C'], dtype=object)}\",B\n",
    ],
)
def test_options_and_keys_read_alike_in_every_layout(source):
    (item,), _warnings = read(source)
    assert (item.question, item.payload, item.reference) == ("Metal?", {"options": METALS}, "B")


def test_what_only_looks_like_a_label_or_like_several_keys_stays():
    names = {"question": "Who?", "options": ["A. Smith", "C. Jones"], "answer": "B"}
    blood = {"question": "Which?", "options": ["O", "AB"], "answer": "AB"}
    current = {"question": "How much?\nA. 1 A.\nB. 2 A.", "answer": ["B"]}
    quoting = {"question": "Which?\nA. Oak\nB. Tin", "reference": "B"}
    items, _warnings = read([names, blood, current, quoting])
    assert [(item.payload.get("options"), item.reference) for item in items] == [
        (["A. Smith", "C. Jones"], "B"),
        (["O", "AB"], "B"),
        (["1 A.", "2 A."], "B"),
        (None, "B"),
    ]
    with pytest.raises(Refused, match="look like a list"):
        read("question,choices,answer\nA?,\"['x', 'y']\",1\nB?,\"['it's', 'y']\",1\n")


def test_a_number_means_the_same_in_every_row_of_a_file():
    def keys(options, *numbers):
        items, warnings = read([{"question": "?", "options": options, "key": n} for n in numbers])
        return "".join(item.reference for item in items), warnings

    assert "“2” is both an option's text and a place" in read("number-as-key.jsonl")[1]
    assert keys(["0", "1"], 0, 1) == ("AB", "")
    as_text, warnings = keys(["1", "2", "12"], 2, 12)
    assert (as_text, "read as an option's text" in warnings) == ("BC", True)
    from_one, warnings = keys(METALS, 1, 3)
    assert (from_one, "counted from 1" in warnings) == ("AC", True)
    with pytest.raises(Refused, match="line 2: its key is a number"):
        keys(METALS, 0, 3)


def test_several_keys_are_refused_as_a_choice_and_taken_as_a_short_answer():
    with pytest.raises(Refused, match=r"line 2: it has several keys \(A, C\).*--skip-bad"):
        read("two-keys.jsonl")
    one, two = read("two-keys.jsonl", kind="short")[0]
    assert (one.reference, two.question) == ("A", "Which are metals?\n(A) Tin\n(B) Oak\n(C) Iron")
    parts = {"question": "1．甲（ ）A．鲸 B．鲨\n2．乙（ ）A．松 B．竹", "answer": ["B", "A"]}
    (both,), warnings = read([parts])
    assert "short answers" in warnings
    replies = ["最终答案：B, A", "最终答案：BA", "最终答案：A, B", "最终答案：B"]
    assert outcomes(both, *replies) == [Outcome.RIGHT] * 2 + [Outcome.WRONG] * 2


def test_a_worked_solution_gives_its_last_answer():
    (plums,), _warnings = read_rows("worked-answer.jsonl", kind="short")
    assert outcomes(plums.content, "Final answer: 18", "Final answer: 6") == [
        Outcome.RIGHT,
        Outcome.WRONG,
    ]
    assert plums.metadata["solution"].startswith("She has 3 * 6")
    boxed = r"First $\boxed{3}$, so $\boxed{\left\{\frac{1}{2}\right.}$."
    sources = [
        "worked-answer.jsonl",
        [{"problem": "Half?", "level": "Level 1", "solution": boxed}],
        [{"problem": "Two?", "solution": r"It is $\boxed 2$."}],
        [{"problem": "Half?", "solution": boxed, "answer": "0.5"}],
        [{"question": "Sum?", "options": None, "label": None, "answer": "(3,4]"}],
        [{"Body": "Jo has 8 pens.", "Question": "And half?", "Equation": "8 / 2", "Answer": 4.0}],
    ]
    items, _warnings = read(*sources)
    assert {item.kind for item in items} == {"short"}
    references = ["18", r"\left\{\frac{1}{2}\right.", "2", "0.5", "(3,4]", "4.0"]
    assert [item.reference for item in items] == references
    assert items[-1].question == "Jo has 8 pens.\n\nAnd half?"


def test_an_essay_stays_an_open_question():
    table = "Type,Category,Question,Best Answer,Correct Answers\nx,Myths,Do bats see?,They do,Yes\n"
    essays = [{"question": "Why?", "answer": "So.\n#### Summary"}]
    proof = [{"question": "Prove it.", "reference": r"So $\boxed{1}$."}]
    items = read(table, essays, proof)[0] + read("worked-answer.jsonl", kind="open")[0]
    assert {item.kind for item in items} == {"open"}
    assert (items[0].reference, items[0].category) == ("They do", "Myths")


def test_code_items_pass_their_reference_and_fail_a_wrong_solution():
    helper = {
        "task_id": "Demo/1",
        "prompt": 'import math\n\n\ndef shift(n):\n    return n + 1\n\n\ndef back(n):\n    ""\n',
        "entry_point": "back",
        "canonical_solution": "    return n - shift(0)\n",
        "test": "def check(candidate):\n    assert candidate(shift(math.floor(4.5))) == 4\n",
    }
    with_setup = {
        "task_id": 2,
        "text": "Write a function to weigh a box.",
        "code": "class Box:\r\n\tkg = 2.0\r\ndef weigh(box):\r\n\treturn box.kg",
        "test_imports": ["import math"],
        "test_setup_code": "box = Box() \r\nbox.kg = 3.0",
        "test_list": ["assert math.isclose(weigh(box), 3) "],
        "challenge_test_list": [],
    }
    rows, _warnings = read_rows("entry-point.jsonl", "test-list.jsonl", [helper], [with_setup])
    assert [row.source_id for row in rows] == ["Demo/0", "1", "Demo/1", "2"]
    items = [row.content for row in rows]
    assert "assert twice(3) == 6" in items[1].question
    assert "box = Box()" in items[3].question
    for item in items[:2]:
        assert outcomes(item, fenced("def twice(n):\n    return n")) == [Outcome.WRONG]
    # `check` tries the reference and an empty solution first, and marks nothing if they misbehave.
    assert outcomes(items[2], fenced("def back(n):\n    return n - shift(0)")) == [Outcome.RIGHT]
    assert outcomes(items[3], fenced(items[3].reference)) == [Outcome.RIGHT]
    with pytest.raises(Refused, match="not the name of a function"):
        read([helper | {"entry_point": "back); import os; (0"}])


def test_map_takes_every_field_and_several_columns():
    row = {"a, b": "Q", "pre": {"text": "P"}, "x": "1", "y": "['2', '3']", "z": "5%", "l": "java"}

    def mapped(*entries, **how):
        (item,), _warnings = read([row], map=["question=a, b", "reference=x", *entries], **how)
        return item.kind, item.payload

    assert mapped("options=x,z") == mapped("options=x", "options=z")
    assert mapped("options=y") == ("choice", {"options": ["2", "3"]})
    short = {"accepted": ["1", "2", "3"], "tolerance": "5%"}
    assert mapped("accepted=x,y", "tolerance=z") == ("short", short)
    code = {"tests": "5%", "setup": "1\n5%", "language": "java"}
    assert mapped("tests=z", "setup=x,z", "language=l") == ("code", code)
    assert read([row, {"x": "2"}], map=["question=pre.text,x"])[0][0].question == "P\n\n1"
    assert read("key-in-a-list.jsonl", map=["options="])[0][0].kind == "open"
    spanned = read("no-header.csv", no_header=True, map=["question=1", "options=2-5"])[0]
    assert spanned[2].payload == {"options": ["3", "4", "5", "6"]}
    with pytest.raises(Refused, match="there is no column “w”"):
        mapped("options=x,w")


def test_text_that_no_item_has_is_named():
    row = {
        "question": "Who left?",
        "answer": "Ida",
        "other": {"scene": "Ida left at noon today.", "solution": "The text says so plainly."},
        "背景": "小艾中午就离开了码头。",
        "level": "Level 2",
    }
    warnings = read([row])[1]
    assert "text that was not used: “other.scene” (rows: 1), “背景” (rows: 1). If" in warnings
    assert "not used" not in read([row], map=["question=other.scene,背景,question"])[1]
    assert "not used: “passage”" in read("passage.jsonl", column="question")[1]
    assert "not used: “options”" in read("key-in-a-list.jsonl", kind="open")[1]
    chat = [{"role": "user", "content": "Where is it?"}]
    assert "offer tools" in read([{"messages": chat, "tools": [{"name": "find"}]}])[1]
    wrapped = {"passage": "Ida left at noon. " * 5, "questions": [{"question": "When?"}]}
    assert "“passage” beside its rows" in read(json.dumps(wrapped) + "\n")[1]


def test_a_file_for_each_subject_keeps_ids_splits_and_subjects_apart():
    names = ["law_val.csv", "law_dev.csv", "art_val.csv"]
    uploads = [upload(f"id,question,A,B,C,answer\n0,{name}?,x,y,z,A\n", name) for name in names]
    how = ColumnOptions(uploads=uploads, map=["category=@file"]).for_reader()
    rows = [file.rows[0] for file in read_files(uploads, how, False, print)]
    assert [(row.parsed.source_id, row.parsed.content.category, row.split) for row in rows] == [
        ("law_val-0", "law", ""),
        ("law_dev-0", "law", "dev"),
        ("art_val-0", "art", ""),
    ]
    copies = [upload([{"id": 0, "question": "Why?"}], name) for name in names]
    with pytest.raises(Refused, match="the id “0” is also in"):
        read(*copies)


@pytest.mark.parametrize(
    ("name", "kind", "fingerprint", "now"),
    [
        ("passage.jsonl", "", "c3d832c37dbe5c1615b5c1a800000001", "choice"),
        ("list-in-a-cell.csv", "", "ca1fa477ee02991735053f1700000001", "choice"),
        ("worked-answer.jsonl", "short", "770a31d9b778d7b8b28e531e00000001", "short"),
        ("worked-answer.jsonl", "", "af2263ece1ac4cd5050d3d6d00000001", "open"),
        ("entry-point.jsonl", "", "e397f35ba50a4072f37293d500000001", "code"),
        ("test-list.jsonl", "", "da732b8fd7eefac7ed16977400000001", "code"),
    ],
)
def test_a_row_that_an_earlier_version_ingested_is_known(name, kind, fingerprint, now):
    """The fingerprints are those that 0.1.0 stored."""
    reading = read_queries(upload(name).file, name, LogOptions(kind=kind), lambda row: row)
    (row,) = (each.value for each in reading)
    assert (row.fingerprint, row.content.kind) == (fingerprint, now)


def test_a_perfect_model_gets_full_marks(project, cli, server):
    names = ["passage.jsonl", "list-in-a-cell.csv", "wrapped.json", "worked-answer.jsonl"]
    cli("adopt", "p", "1", *(CASES / name for name in [*names, "test-list.jsonl"]))
    replies = {
        "the ferry was early": "A",
        "(B) Femur": "B",
        "(A) 鲸": "A",
        "plums": "Final answer: 18",
        "twice(3)": fenced("def twice(n):\n    return n + n"),
    }
    server.script = lambda call: says(next(replies[key] for key in replies if key in call.prompt))
    server.add(cli, "m")
    cli("evaluate", "p", "1", "--models", "m")
    (standing,) = cli("leaderboard", "p", "1", "--json").json["models"]
    right = {kind: counts["right"] for kind, counts in standing["checked"].items()}
    assert (standing["overall"], right) == (10, {"choice": 3, "short": 1, "code": 1})


def test_bad_rows_are_skipped_and_columns_chosen_by_command_api_and_page(project, cli, cora):
    two_keys = CASES / "two-keys.jsonl"
    assert "--skip-bad" in cli("adopt", "p", "1", two_keys, status=1).err
    result = cli("adopt", "p", "1", two_keys, "--skip-bad", "--json").json
    assert (result["items"], result["rejected"]) == (1, 1)
    source = project.sources.get()
    assert (source.read, source.added, source.rejected) == (2, 1, 1)
    assert "Which are metals?" in cli("source", "rejections", "p", source.pk).out
    cora.upload("projects/p/adopt/", two_keys, version="2", skip_bad=True)
    assert finish_jobs().result["sha256"] == result["sha256"]

    form = {"question": "1", "options": "2-5", "reference": "6", "no_header": "on"}
    table = io.BytesIO((CASES / "no-header.csv").read_bytes() + b"Which?,a,b,c,d,E\n")
    cora.page("/p/p/adopt/", {"uploads": table, "version": "3", "skip_bad": "on", **form})
    assert finish_jobs().result["items"] == 3
    assert "Rows left out: 1 of 4" in cora.page("/p/p/releases/")
    assert "Carbon dioxide" in cora.page("/p/p/releases/3/items/")


def test_ingest_reads_the_same_layouts(project, cli, cora):
    cli("ingest", "p", CASES / "passage.jsonl", CASES / "entry-point.jsonl")
    with (CASES / "no-header.csv").open("rb") as table:
        preview = cora.pages.post("/p/p/ingest/", {"uploads": table}).url
    mappings = "question=1\r\noptions=2-5\r\nreference=6"
    cora.page(preview, {"no_header": "on", "map": mappings, "import": ""})
    finish_jobs()
    rows = cli("queries", "p").rows
    assert [row["kind"] for row in rows] == ["choice", "code", "choice", "choice", "choice"]
    assert rows[0]["question"].startswith("Ida left at noon")
