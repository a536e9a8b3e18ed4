import csv
import gzip
import io
import json
import tracemalloc
import zipfile
from datetime import datetime

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchwright.errors import Refused
from curation.ingest.parsing import LogOptions, read_queries
from curation.readers import BadRow


def reading(content, **options):
    content = content.encode() if isinstance(content, str) else content
    return read_queries(io.BytesIO(content), "log", LogOptions(**options), lambda row: row)


def read(content, **options):
    return [
        row.line if isinstance(row, BadRow) else row.value for row in reading(content, **options)
    ]


def questions(content, **options):
    """Each row's question, or its line if it was rejected."""
    return [
        row if isinstance(row, int) else row.content.question for row in read(content, **options)
    ]


def workbook(*sheets, prepare=lambda book: None):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    prepare(book)
    book.save(file := io.BytesIO())
    return file.getvalue()


def parquet(rows, **options):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows, **options), file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        '{"query": "a, b"}\r\n\r\n{"prompt": "c"}',
        '[{"question": "a, b"},\n {"question": "c"}]',
        '[\n{"question": "a, b"},\n{"question": "c"}\n]',
        '{\n "question": "a, b"\n}\n{\n "question": "c"\n}',
        '{"total": 2, "data": [{"question": "a, b"}, {"question": "c"}], "next": null}',
        '["a, b", "c"]',
        '```json\n[\n {\n  "question": "a, b"\n }, {"question": "c"}\n]\n```\n',
        '"a, b"\n"c"\n',
        'id,question\n1,"a, b"\n,\n2,c\n',
        'id,question\n1,"a, b"\n\ufeffid,question\n2,c\n',
        "sep=;\nid; Question \n1;a, b\n2;c\n",
        "Export of March\n\nid\tQUESTION\n1\ta, b\n2\tc\n",
        "question\na, b\nc\n",
        "a, b\n\nc",
        "编号\t问题\r\n1\ta, b\r\n2\tc\r\n".encode("utf-16"),
        "question\r\na, b\r\nc\r\n".encode("utf-16-le"),
    ],
)
def test_content_decides_the_format(content):
    assert questions(content) == ["a, b", "c"]


def test_prose_with_commas_or_brackets_is_not_a_table():
    for lines in (
        ["Hello, how do I boil an egg?", "If it rains, what then?", "Thanks, and why?"],
        ["Why?", "Which of title, content, and body?", "Name one, please, now"],
        ["[1] is a list?", "{x} is a set?"],
        ["Why?", "How?", "question", "Who?"],
    ):
        assert questions("\n".join(lines)) == lines
    assert questions("a,b\nc,d", plain=True) == ["a,b", "c,d"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("请问北京今天的天气怎么样？", "gb18030"),
        ("谢谢", "gbk"),
        ("朱镕基是谁", "gbk"),
        ("請問臺北今天的天氣怎麼樣？", "gbk"),
        ("請問臺北今天的天氣怎麼樣？", "big5"),
        ("什麼是愛", "big5"),
        ("What’s the naïve way to make crème brûlée?", "cp1252"),
        ("It isn’t", "cp1252"),
        ("Is 30°C hot in Zürich", "cp1252"),
    ],
)
def test_a_legacy_encoding_is_guessed_with_a_warning(text, encoding):
    content = f"id,question\n1,{text}\n".encode(encoding)
    assert questions(content) == [text]
    assert "--encoding" in reading(content).warnings[0]


def test_short_utf8_is_not_taken_for_gbk():
    for text in ("café", "x²", "αβ", "привет", "½ cup"):
        assert (questions(text), reading(text).warnings) == ([text], [])


def test_a_stray_byte_in_utf8_costs_only_its_row():
    content = "question\n今天天气怎么样\n".encode() + b"caf\xe9\n" + "你是谁\n".encode()
    assert questions(content) == ["今天天气怎么样", 3, "你是谁"]
    assert questions(b"question\ncaf\xe9", encoding="cp437") == ["cafΘ"]


def test_values_stay_as_typed():
    (row,) = read('{"id": 12345678901234567890, "question": " x² ", "reference": 3.50}')
    assert (row.source_id, row.content.question, row.content.reference) == (
        "12345678901234567890",
        " x² ",
        "3.50",
    )


def test_a_workbooks_cells_read_as_they_are_shown():
    def format_cells(book):
        book.worksheets[1]["A3"].number_format = "000"
        book.worksheets[1]["C3"].number_format = "0%"

    first = [["Survey"], ["编号", "问题", "参考答案", "Day"], [7, "NA", 0.5, datetime(2024, 3, 1)]]
    content = workbook(first, [["Notes"]], [["question"], [12]], prepare=format_cells)
    one, two = read(content)
    assert (one.source_id, one.content.question, one.content.reference) == ("007", "NA", "50%")
    assert (one.metadata, two.content.question) == ({"Day": "2024-03-01"}, "12")
    assert "was not read" in reading(content).warnings[-1]


def test_parquets_types_become_text():
    schema = pyarrow.schema(
        {"question": pyarrow.string(), "id": pyarrow.float64(), "at": pyarrow.timestamp("ns")}
    )
    (row,) = read(parquet([{"question": "a", "id": 7.0, "at": 1_000_000_001}], schema=schema))
    assert (row.source_id, row.metadata) == ("7", {"at": "1970-01-01T00:00:01"})


def test_a_bad_row_costs_only_itself():
    lines = [
        '{"question": ',
        '{"question": "a"}',
        "[1]",
        '{"id": 1}',
        "[" * 5000,
        '{"question": "b"}',
    ]
    assert questions("\n".join(lines)) == [1, "a", 3, 4, 5, "b"]
    assert questions('id,question\n1,a\n2,"open\n3,b\n4,c,d\n') == ["a", 3, "b", 5]


def test_a_logged_reply_is_not_a_reference():
    (row,) = read('{"question": "a", "answer": "b"}')
    assert (row.content.reference, row.metadata) == ("", {"answer": "b"})


def test_a_chosen_column_wins_and_may_be_nested():
    assert questions("question,body\na,b\n", columns={"question": "Body"}) == ["b"]
    with pytest.raises(Refused, match=r"“event\.said”"):
        read('{"event": {"said": "a"}}')
    assert questions('{"event": {"said": "a"}}', columns={"question": "event.said"}) == ["a"]


def test_past_the_limits_little_memory_is_used():
    megabyte = gzip.compress(b"a" * 1024**2)
    with zipfile.ZipFile(book := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", "")
        archive.filelist[0].file_size = 2 * 1024**3
    tracemalloc.start()
    try:
        with pytest.raises(Refused, match="100 times its size"):
            read(megabyte * 2000)
        with pytest.raises(Refused, match="more than 1 GB"):
            read(book.getvalue())
        long_line = gzip.compress(b"question\nfirst\n") + megabyte * 200 + gzip.compress(b"\nlast")
        assert questions(long_line) == ["first", 3, "last"]
        assert tracemalloc.get_traced_memory()[1] < 100 * 1024**2
    finally:
        tracemalloc.stop()


def delimited(delimiter, encoding):
    def write(rows):
        writer = csv.DictWriter(text := io.StringIO(), rows[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
        return text.getvalue().encode(encoding)

    return write


def as_workbook(rows):
    def as_text(book):
        for row in book.worksheets[1]:
            for cell in row:
                cell.value = cell.value.replace("\r", "_x000D_")
                cell.data_type = "s"

    return workbook(
        [list(rows[0]), *([row[name] for name in rows[0]] for row in rows)], prepare=as_text
    )


FORMS = {
    "jsonl": lambda rows: "\n".join(json.dumps(row, ensure_ascii=False) for row in rows).encode(),
    "json": lambda rows: json.dumps(rows, indent=1).encode(),
    "csv": delimited(",", "utf-8-sig"),
    "semicolons": delimited(";", "utf-8"),
    "unicode text": delimited("\t", "utf-16"),
    "xlsx": as_workbook,
    "parquet": parquet,
}
LETTERS = st.characters(exclude_categories=["Cs", "Cc"], exclude_characters="\ufeff\ufffe\uffff")
TEXT = st.text(LETTERS | st.sampled_from('\r\n\t",;|{[=问')).filter(str.strip)
IDS = st.sampled_from(["007", "NA", "1e5", "null", "x²"])
TABLES = st.lists(
    st.fixed_dictionaries({"id": IDS, "question": TEXT, "reference": TEXT}), min_size=1, max_size=4
)


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=40)
@given(table=TABLES, packed=st.booleans())
def test_a_table_reads_back_the_same_in_any_form(form, table, packed):
    content = FORMS[form](table)
    rows = read(gzip.compress(content) if packed else content)
    assert [
        {"id": r.source_id, "question": r.content.question, "reference": r.content.reference}
        for r in rows
    ] == table
    assert [row.fingerprint for row in rows] == [
        row.fingerprint for row in read(FORMS["jsonl"](table))
    ]


STARTS = [
    b"",
    b"question\n",
    b'{"question": "',
    b"[{",
    b"\x1f\x8b",
    b"PAR1",
    b"PK\x03\x04",
    b"\xff\xfe",
]


@given(st.sampled_from(STARTS), st.binary())
def test_any_bytes_are_read_or_refused(start, rest):
    try:
        outcome = read(start + rest)
    except Refused as refusal:
        outcome = str(refusal).startswith("log ")
    assert outcome


def test_a_table_with_unknown_or_no_names_is_refused_until_a_column_is_chosen():
    form = "Time,What would you like to ask?\n1 May,Why?\n2 May,How?\n"
    bare = "1,Why?,a\n2,How?,b\n3,Who?,c\n"
    for content in (form, bare, workbook([["Why?"], ["How?"]])):
        with pytest.raises(Refused, match="--column"):
            read(content)
    assert questions(bare, no_header=True, columns={"question": "column 2"}) == [
        "Why?",
        "How?",
        "Who?",
    ]
    assert questions(workbook([["Why?"], ["How?"]]), plain=True) == ["Why?", "How?"]


def test_a_list_that_a_spreadsheet_saved_keeps_its_cells_whole():
    assert questions('Why?\n"one\ntwo"\n"a ""b"", c"\n') == ["Why?", "one\ntwo", 'a "b", c']


def test_a_second_document_is_not_passed_over():
    page = json.dumps({"data": [{"question": "a"}], "next": {"page": 2}}, indent=1)
    assert questions(page) == ["a"]
    with pytest.raises(Refused, match="several JSON documents"):
        read(page + page)
