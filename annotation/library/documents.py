"""From a user's file to the names and texts of its documents."""

import re
import threading
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import IO, TYPE_CHECKING

from benchwright.errors import Refused
from benchwright.notices import Notice
from benchwright.text import HAN, opening, storable
from curation.readers import BadRow, Cells, Hints, Invalid, Reading, Schema, text_of
from curation.readers.encodings import detect_encoding
from curation.readers.rows import Unreadable
from curation.readers.unpacking import size_of

if TYPE_CHECKING:
    from docx.text.paragraph import Paragraph

MAX_BYTES = 200 * 1024**2
MAX_CHARACTERS = 5_000_000

_ROW_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx", ".parquet", ".gz")
_SCHEMA = Schema(
    aliases={
        "text": ["text", "content", "body", "passage", "context", "正文", "内容", "文本"],
        "title": ["title", "name", "标题", "名称"],
        "id": ["id", "编号"],
    },
    required="text",
    remedy=Notice("a library needs a column “text”, and takes names from “title”"),
)
_BLOCKS = (
    *("p", "div", "br", "li", "tr", "dd", "dt", "pre", "blockquote", "section", "article"),
    *("title", "h1", "h2", "h3", "h4", "h5", "h6"),
)
# How Office wraps a file that has a password, and how it saved any file before 2007.
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
# A scan has at most a page number or a stamp as text.
_FEWEST_PER_PAGE = 10
_WRAP_IN_CHINESE = re.compile(rf"(?<=[{HAN}，、；：])\n(?=[{HAN}，、；：。])")
_WRAP = re.compile(r"(?<![.!?。！？:\n])\n(?!\n)")
_FRONT_MATTER = re.compile(r"(?s)\A---\s*\n[\w-]+:.{0,5000}?\n---\s*\n")
# The PDF library must not be used by two threads at once.
_pdf_lock = threading.Lock()


@dataclass
class FileContents:
    # By the document's name.
    texts: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def read_documents(file: IO[bytes], name: str) -> FileContents:
    """Raises `Refused`, with the file's name."""
    suffix = PurePath(name).suffix.lower()
    try:
        if size_of(file) > MAX_BYTES:
            raise Unreadable(Notice("is larger than %(most)s MB", most=MAX_BYTES // 1024**2))
        if suffix in _ROW_SUFFIXES:
            contents = _rows(file, name)
        elif suffix in _READERS:
            file.seek(0)
            contents = FileContents({opening(name, 200): _tidy(_READERS[suffix](file))})
        else:
            raise Unreadable(Notice("is not text, Markdown, HTML, PDF, docx or a file of rows"))
        if not any(contents.texts.values()):
            raise Unreadable(Notice("has no text"))
        if max(map(len, contents.texts.values())) > MAX_CHARACTERS:
            raise _too_long()
    except Unreadable as cause:
        raise Refused(Notice("%(file)s %(predicate)s.", file=name, predicate=str(cause))) from None
    return contents


def _too_long() -> Unreadable:
    return Unreadable(
        Notice("has a document of over %(most)s characters; split it", most=f"{MAX_CHARACTERS:,}")
    )


def _tidy(text: str) -> str:
    lines = (" ".join(line.split()) for line in storable(text).splitlines())
    return "\n".join(filter(None, lines))


def _rows(file: IO[bytes], name: str) -> FileContents:
    """Rows with one title are parts of one document."""
    reading = Reading(file, name, _SCHEMA, _row, Hints())
    parts: dict[str, list[str]] = {}
    bad_rows = []
    for row in reading:
        if isinstance(row, BadRow):
            bad_rows.append(row)
        else:
            title, number, text = row.value
            title = title or f"{opening(name, 100)}:{number or row.line}"
            parts.setdefault(opening(title, 200), []).append(text)
    warnings = list(reading.warnings)
    if bad_rows:
        warnings.append(
            Notice(
                "Rows of %(name)s that were left out: %(count)s. The first is on line %(line)s: "
                "%(reason)s.",
                name=name,
                count=len(bad_rows),
                line=bad_rows[0].line,
                reason=bad_rows[0].reason,
            )
        )
    return FileContents({title: "\n".join(texts) for title, texts in parts.items()}, warnings)


def _row(cells: Cells) -> list[tuple[str, str, str]]:
    title, number, text = (_tidy(text_of(cells.known.get(n), n)) for n in ("title", "id", "text"))
    if not text:
        raise Invalid(Notice("it has no text"))
    return [(title, number, text)]


def _plain(file: IO[bytes]) -> str:
    content = file.read()
    try:
        text = content.decode(detect_encoding([content]).name)
    except (UnicodeError, Unreadable):
        text = "\0"
    if "\0" in text:
        raise Unreadable(Notice("is not text in a known encoding; save it as UTF-8"))
    return text.removeprefix("\ufeff")


def _markdown(file: IO[bytes]) -> str:
    from markdown_it import MarkdownIt

    source = _FRONT_MATTER.sub("", _plain(file))
    return _text_of_html(MarkdownIt().enable("table").render(source))


def _html(file: IO[bytes]) -> str:
    return _text_of_html(_plain(file))


def _text_of_html(html: str) -> str:
    from lxml import etree
    from lxml.html import HTMLParser, document_fromstring

    # A line break in the source is a space on the page, and between Chinese words not even that.
    source = " ".join(_WRAP_IN_CHINESE.sub("", html.replace("\r\n", "\n")).split())
    try:
        page = document_fromstring(source.encode(), HTMLParser(encoding="utf-8", huge_tree=True))
    except etree.LxmlError:
        return ""
    etree.strip_elements(page, "script", "style", "template", "nav", with_tail=False)
    for raised in page.iter("sup"):
        # Or 10<sup>3</sup> would read as 103. A footnote's mark has brackets of its own.
        if not raised.text_content().startswith("["):
            raised.text = "^" + _printable(raised.text)
    for element in page.iter(*_BLOCKS, "td", "th"):
        gap = "\n" if element.tag in _BLOCKS else " "
        element.text = gap + _printable(element.text)
        element.tail = gap + _printable(element.tail)
    return str(page.text_content())


def _printable(text: str | None) -> str:
    """The HTML library reads control characters, but refuses to be given them."""
    return re.sub("[\x00-\x1f\ufffe\uffff]", " ", text or "")


def _pdf(file: IO[bytes]) -> str:
    import pypdfium2

    with _pdf_lock:
        try:
            with pypdfium2.PdfDocument(file.read()) as document:
                pages = list(
                    _until_too_long(page.get_textpage().get_text_range() for page in document)
                )
        except pypdfium2.PdfiumError as error:
            if "password" in str(error).lower():
                raise Unreadable(Notice("is encrypted; save a copy with no password")) from None
            raise Unreadable(Notice("is damaged, or is no PDF")) from None
    if 2 * sum(len(page.strip()) < _FEWEST_PER_PAGE for page in pages) > len(pages):
        raise Unreadable(Notice("is scanned, as most of its pages have no text; run OCR on it"))
    # The library marks a hyphen at a line's end with one of these.
    text = re.sub("[\x02\ufffe]", "", "\n".join(pages).replace("\r\n", "\n"))
    return _WRAP.sub(" ", _WRAP_IN_CHINESE.sub("", text))


def _until_too_long(texts: Iterator[str]) -> Iterator[str]:
    length = 0
    for text in texts:
        length += len(text)
        if length > MAX_CHARACTERS:
            raise _too_long()
        yield text


def _word(file: IO[bytes]) -> str:
    import docx
    from docx.table import Table

    if file.read(len(_OLD_OFFICE)) == _OLD_OFFICE:
        raise Unreadable(Notice("is encrypted, or in Word's old format; save it as a plain docx"))
    lines = []
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise Unreadable(Notice("is larger than %(most)s MB", most=MAX_BYTES // 1024**2))
        for block in docx.Document(file).iter_inner_content():
            if isinstance(block, Table):
                lines += [" ".join(cell.text for cell in row.cells) for row in block.rows]
            else:
                lines.append(_text_of_paragraph(block))
    except Unreadable:
        raise
    # The archive, its XML and the library each have errors of their own.
    except Exception:
        raise Unreadable(Notice("is damaged, or is no Word file")) from None
    return "\n".join(lines)


def _text_of_paragraph(paragraph: "Paragraph") -> str:
    return "".join(
        "^" + part.text if hasattr(part, "font") and part.font.superscript else part.text
        for part in paragraph.iter_inner_content()
    )


_READERS: dict[str, Callable[[IO[bytes]], str]] = {
    **dict.fromkeys(["", ".txt", ".text", ".rst"], _plain),
    **dict.fromkeys([".md", ".markdown"], _markdown),
    **dict.fromkeys([".html", ".htm", ".xhtml"], _html),
    **dict.fromkeys([".docx", ".doc"], _word),
    ".pdf": _pdf,
}
