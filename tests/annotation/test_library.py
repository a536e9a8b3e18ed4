"""A project's own sources: reading them, searching them, and quoting them."""

import io
import json
from urllib.parse import quote

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.library.documents import read_documents
from annotation.library.passages import passages_of
from annotation.library.searching import search_library
from benchwright.access import COMMAND_LINE
from tests.support import finish_jobs, on_disk

TIN = "Tin melts at 232 degrees Celsius."
CATS = "Cats purr when they are content, and also when they are hurt."


def pdf(*lines, trailer=""):
    shown = " T* ".join(f"({line}) Tj" for line in lines)
    stream = f"BT /F 12 Tf 14 TL 50 700 Td {shown} ET"
    font = "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<<{font}>>>>",
        f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
    ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R{trailer}>>\n%%EOF".encode()


def word():
    document = docx.Document()
    document.add_paragraph(TIN)
    document.add_table(1, 1).cell(0, 0).text = "锡很软。"
    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()


HTML = (
    "<style>p {}</style><p>Tin melts at <b>232</b>\n degrees Celsius.</p>"
    "<p>锡很\n软。<script>a</script>"
)
LOCKED = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>/ID[(a)(a)]"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", f"\ufeff{TIN}\r\n\r\n锡很软。".encode()),
        ("a.txt", f"{TIN}\n锡很软。".encode("gbk")),
        ("a.txt", f"{TIN}\n锡很软。".encode("utf-16")),
        ("a.md", "# Tin melts at **232** degrees [Celsius](x).\n\n- 锡很软。".encode()),
        ("a.HTML", HTML.encode()),
        ("a.docx", word()),
        ("a.csv", f"title,text\na,{TIN}\na,锡很软。".encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_format_gives_the_same_text(name, content):
    assert list(read_documents(io.BytesIO(content), name).texts.values()) == [f"{TIN}\n锡很软。"]


def test_markup_keeps_powers_and_sections():
    source = b"---\ntitle: x\n---\n# Tin\n\nIt has 10<sup>3</sup> uses.\n\n# Lead\n\nIt is soft."
    (text,) = read_documents(io.BytesIO(source), "a.md").texts.values()
    assert passages_of(text) == ["Tin\nIt has 10^3 uses.", "Lead\nIt is soft."]


def test_a_pdfs_lines_are_joined_into_sentences():
    content = pdf("Tin melts at 232", "degrees Celsius.", "It is soft.")
    assert read_documents(io.BytesIO(content), "a.pdf").texts == {"a.pdf": f"{TIN}\nIt is soft."}


def test_bad_files_are_refused_by_name_and_nothing_is_added(cli, project, file):
    bad = {
        "broken.pdf": (b"%PDF-1.4 and no more", "is damaged"),
        "locked.pdf": (pdf(TIN, trailer=LOCKED), "is encrypted"),
        "scan.pdf": (pdf(), "is scanned"),
        "broken.docx": (word()[:500], "is damaged"),
        "locked.docx": (b"\xd0\xcf\x11\xe0" + bytes(600), "is encrypted"),
        "empty.txt": (b" \n", "has no text"),
        "photo.png": (b"\x89PNG", "is not text"),
        "rows.csv": (b"a,b\n1,2", "has the columns"),
    }
    files = [file(content, name) for name, (content, _cause) in bad.items()]
    error = cli("library", "add", "p", file(TIN, "good.txt"), *files, status=1).err
    for name, (_content, cause) in bad.items():
        assert f"{name} {cause}" in error
    assert not project.documents.all()


@given(st.text("ab 。.\n锡，", max_size=3000))
def test_passages_are_short_stretches_that_lose_nothing(text):
    passages = passages_of(text * 30)
    assert all(0 < len(each) <= 500 and each in text * 30 for each in passages)
    assert "".join("".join(passages).split()) == "".join(text.split()) * 30


def test_it_is_redacted_and_searched_by_words_and_by_meaning(cli, cora, ann, file):
    cora.upload("projects/p/library/", file(f"{TIN} Ask nina@berg.org.", "tin.txt"), 201)
    cora.upload("projects/p/library/", file(CATS, "cats.txt"), 201)
    assert not on_disk("nina@berg.org")

    def found(text):
        passages = ann.get(f"projects/p/library/search/?text={quote(text)}")["passages"]
        return [each["document"] for each in passages]

    assert (found("melting tin"), found("猫受伤了会叫吗")) == (["tin.txt"], [])
    finish_jobs()
    assert found("猫受伤了会叫吗") == ["cats.txt"]
    assert "[EMAIL]" in ann.page("/p/p/library/?q=tin")


def test_a_quote_is_genuine_until_its_document_loses_it(load, cli, ann, ben, cora, file):
    cli("library", "add", "p", file(f"{TIN} It is soft.", "tin.txt"))
    (query,) = load("When does tin melt?")
    cli("route", "p")
    (passage,) = cli("library", "search", "p", "melting tin", "--json").json["passages"]
    assert passage["url"] == "library:tin.txt#v1"
    evidence = {"url": passage["url"], "quote": TIN}
    assert ann.submit(ann.next(), reference=TIN, evidences=[evidence])["flags"] == []
    assert "The quote is in the library" in ben.page(f"/p/p/verify/{ben.next()['id']}/")
    context = ben.page(f"/p/p/library/{passage['document_id']}/?quote=Tin+melts&length={len(TIN)}")
    assert f'<mark id="quote">{TIN}</mark> It is soft.' in context

    def replace(text):
        result = cli("library", "add", "p", file(text, "tin.txt"), "--json").json
        return result["replaced"], result["flagged"], [each.name for each in query.findings.open()]

    assert replace(f"{TIN} It is soft.") == (0, [], [])
    assert replace(TIN.replace("232", "231.9")) == (1, [query.pk], ["quote-gone"])
    assert replace(f"It is grey. {TIN}") == (1, [], [])
    assert cora.get(f"queries/{query.pk}/evidence/")[0]["found"] is True
    assert cli("library", "remove", "p", "tin.txt", "--json").json["flagged"] == [query.pk]
    assert cora.get(f"queries/{query.pk}/evidence/")[0]["found"] is False


def test_real_questions_find_their_answers(cli, project, data):
    assert (
        cli("library", "add", "p", data / "library/documents.jsonl", "--json").json["documents"]
        == 256
    )
    rows = list(map(json.loads, (data / "library/questions.jsonl").read_bytes().splitlines()))[
        1::10
    ]
    hits = 0
    for each in rows:
        passages = search_library(COMMAND_LINE, project, each["question"], 3)
        hits += any(each["answer"] in passage.quote for passage in passages)
    assert hits / len(rows) >= 0.94
