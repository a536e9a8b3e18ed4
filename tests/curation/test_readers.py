import csv
import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchwright.errors import Refused
from curation.ingest.parsing import read_queries
from curation.readers import BadRow

CHINESE = "编号,问题\n007,请问北京今天的天气怎么样？\n008,帮我写一首关于春天的诗。\n"


def read(content, **options):
    content = content.encode() if isinstance(content, str) else content
    return list(read_queries(io.BytesIO(content), "log", **options))


def questions(content, **options):
    return [
        row.line if isinstance(row, BadRow) else row.value.question
        for row in read(content, **options)
    ]


@pytest.mark.parametrize(
    "content",
    [
        '{"query": "a, b"}\r\n\r\n{"prompt": "c"}',
        '[{"question": "a, b"},\n {"question": "c"}]',
        '[\n{"question": "a, b"},\n{"question": "c"}\n]',
        'id,question\n1,"a, b"\n,\n2,c\n',
        "sep=;\nid; Question \n1;a, b\n2;c\n",
        "Export of March\n\nid\tQUESTION\n1\ta, b\n2\tc\n",
        "question\na, b\nc\n",
        gzip.compress(b'{"question": "a, b"}\n{"question": "c"}\n', mtime=0),
    ],
)
def test_content_decides_the_format(content):
    assert questions(content) == ["a, b", "c"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_encodings(encoding):
    first = read(CHINESE.encode(encoding))[0].value
    assert (first.source_id, first.question) == ("007", "请问北京今天的天气怎么样？")


def test_values_stay_as_typed():
    (row,) = read('{"id": 12345678901234567890, "question": " x² ", "reference": 3.50}')
    assert (row.value.source_id, row.value.question) == ("12345678901234567890", " x² ")
    assert row.value.reference == "3.50"


def test_a_bad_row_costs_only_itself():
    assert questions(
        '{"question": "a"}\n{"question": \n[1]\n{"question": " "}\n{"question": "b"}'
    ) == ["a", 2, 3, 4, "b"]
    assert questions('id,question\n1,a\n2,"open\n3,b\n4,c,d\n') == ["a", 3, "b", 5]


def test_a_logged_reply_is_not_a_reference():
    (row,) = read('{"question": "a", "answer": "b"}')
    assert (row.value.reference, row.value.metadata) == ("", {"answer": "b"})


def test_a_chosen_column_wins():
    assert questions("question,body\na,b\n", column="Body") == ["b"]


TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\ufeff")).filter(
    str.strip
)


@given(st.lists(TEXT, min_size=1, max_size=5))
def test_any_text_survives_csv_and_jsonl(texts):
    table = io.StringIO()
    csv.writer(table).writerows([("id", "question"), *enumerate(texts)])
    assert questions(table.getvalue()) == texts
    assert (
        questions("\n".join(json.dumps({"question": t}, ensure_ascii=False) for t in texts))
        == texts
    )


@given(st.sampled_from([b"", b"question\n", b'{"question": "', b"[{", b"\x1f\x8b"]), st.binary())
def test_any_bytes_are_read_or_refused(start, rest):
    try:
        outcome = read(start + rest)
    except Refused as refusal:
        outcome = str(refusal).startswith("log ")
    assert outcome
