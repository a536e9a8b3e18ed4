"""The layouts of published benchmarks, turned into the fields that the kinds have."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from benchwright.items.kinds import ITEM_KINDS
from benchwright.notices import Notice
from curation.ingest.shapes import choice, code, short
from curation.ingest.shapes.choice import Numbering
from curation.ingest.shapes.row import PublishedRow, is_texts
from curation.readers import Cells, text_of
from curation.readers.columns import Several, plain_name
from curation.readers.literals import structure_of

KIND_FIELDS = list(
    dict.fromkeys(field.name for kind in ITEM_KINDS.values() for field in kind.fields)
)

_PASSAGES = ("passage",)
# In a log, these are as likely to hold what the service looked up or sent.
_BENCHMARK_PASSAGES = (*_PASSAGES, "context", "article", "story", "paragraph", "材料", "文章")
_BENCHMARK_COLUMNS = {
    plain_name(name)
    for name in (
        *_PASSAGES,
        *choice.OPTION_COLUMNS,
        *choice.SCORED_COLUMNS,
        *code.TEST_COLUMNS,
        *("a", "kind", "equation", "answer_key", "standard_answer"),
    )
}


def may_be_published(cells: Cells) -> bool:
    """A quick test, which spares the rows of an ordinary log the rest."""
    question = cells.known.get("question")
    if isinstance(question, Several) or (isinstance(question, dict) and "stem" in question):
        return True
    if not cells.others:
        return False
    return _has_benchmark_column(tuple(cells.others)) or isinstance(
        cells.others.get("answer"), list
    )


def reshape(
    cells: Cells, chosen: Mapping[str, str], kind: str, benchmark: bool, numbering: Numbering
) -> PublishedRow | None:
    """None if its question is no plain text. `cells` stay as they are. Raises `Invalid`."""
    others = dict(cells.others)
    question = _question_in(cells.known.get("question"), others)
    if question is None:
        return None
    row = PublishedRow(
        question=question,
        reference=cells.known.get("reference"),
        reference_column=cells.columns.get("reference", ""),
        others=others,
        kind=kind,
        fields={name: cells.known.get(name) for name in KIND_FIELDS if name in chosen},
        source_id=cells.known.get("id"),
    )
    if "accepted" in row.fields:
        row.fields["accepted"] = _accepted_in(row.fields["accepted"])
    named = others.get(row.column("kind"))
    if isinstance(named, str) and named in ITEM_KINDS:
        row.kind = named
        if "payload" in others:
            # An export of ours has nothing to convert.
            return row
    if not row.kind and (chosen.get("accepted") or chosen.get("tolerance")):
        row.kind = "short"
    code.read_code(row)
    choice.read_choice(row, numbering)
    short.read_short_answer(row)
    if "question" not in chosen:
        _add_passage(row, _BENCHMARK_PASSAGES if benchmark else _PASSAGES)
    return row


@lru_cache(maxsize=256)
def _has_benchmark_column(columns: tuple[str, ...]) -> bool:
    return not _BENCHMARK_COLUMNS.isdisjoint(map(plain_name, columns))


def _question_in(cell: Any, others: dict[str, Any]) -> str | None:
    if isinstance(cell, Several):
        parts = [_paragraphs(part, "question") for part in cell]
        return "\n\n".join(part for part in parts if part.strip())
    if isinstance(cell, dict) and isinstance(cell.get("stem"), str):
        # ARC keeps the options inside the question's object.
        others.update({name: value for name, value in cell.items() if name != "stem"})
        return str(cell["stem"])
    return cell if isinstance(cell, str) else None


def _accepted_in(cell: Any) -> Any:
    if not isinstance(cell, Several):
        return structure_of(cell)
    answers: list[str] = []
    for part in map(structure_of, cell):
        answers += part if is_texts(part) else [text_of(part, "accepted answer")]
    return [answer for answer in answers if answer.strip()]


def _add_passage(row: PublishedRow, names: tuple[str, ...]) -> None:
    if row.column("equation"):
        # SVAMP. Elsewhere a body is a request's, or follows a title.
        names = (*names, "body")
    column = row.column(*names)
    cell = row.others.get(column)
    if not (isinstance(cell, str) or is_texts(cell)) or not row.question.strip():
        return
    passage = _paragraphs(row.others.pop(column), "passage")
    if passage.strip() not in row.question:
        row.question = f"{passage}\n\n{row.question}"
        row.notes.append(
            Notice("The column “%(column)s” was put before the question", column=column)
        )


def _paragraphs(cell: Any, what: str) -> str:
    return "\n\n".join(cell) if is_texts(cell) else text_of(cell, what)
