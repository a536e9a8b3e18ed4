"""Short answers, which benchmarks often publish at the end of a worked solution."""

import re

from curation.ingest.shapes.row import PublishedRow
from curation.readers.columns import plain_name

_ANSWER_COLUMNS = ("answer", "target", "答案", "final_answer", "solution")
# GSM8K's last line.
_MARKED = re.compile(r"(?:^|\s)####[ \t]*(\S[^\n]{0,300})\Z")
_NUMBER = re.compile(r"[-+]?\$?[\d,]*\.?\d+")
_BOX = re.compile(r"\\(?:boxed|fbox)(?:\s*\{| +([^\s${}]+))")


def read_short_answer(row: PublishedRow) -> None:
    if not row.kind and _has_one_answer(row):
        row.kind = "short"
    if row.kind != "short":
        return
    row.find_reference(*_ANSWER_COLUMNS)
    if not isinstance(row.reference, str):
        return
    final = _marked_in(row.reference) or _boxed_in(row.reference)
    if final:
        row.others.setdefault("solution", row.reference)
        row.reference = final


def _has_one_answer(row: PublishedRow) -> bool:
    """Only the layouts that plainly say so. Any other reference may be an essay, for a judge."""
    column = plain_name(row.reference_column)
    if column not in ("answer", "solution") or not isinstance(row.reference, str):
        return False
    if _NUMBER.fullmatch(_marked_in(row.reference)):
        return True
    # MATH, with or without a column for the answer alone.
    solution = row.others.get(row.column("solution"))
    if column == "solution":
        solution = row.reference
    if isinstance(solution, str) and _boxed_in(solution):
        return True
    # SVAMP.
    if row.column("equation") and _NUMBER.fullmatch(row.reference.strip()):
        return True
    # AGIEval's blanks to fill in, which leave the columns of multiple choice empty.
    empty = {name for name in row.others if not row.column(name)}
    return {"options", "label"} <= empty and bool(row.reference.strip())


def _marked_in(solution: str) -> str:
    marked = _MARKED.search(solution.rstrip()[-400:])
    return marked[1] if marked else ""


def _boxed_in(solution: str) -> str:
    """What its last box holds, as it is written."""
    boxes = list(_BOX.finditer(solution))
    if not boxes:
        return ""
    if boxes[-1][1]:
        return boxes[-1][1]
    inside = solution[boxes[-1].end() :]
    depth = 1
    for sign in re.finditer(r"\\.|[{}]", inside):
        depth += {"{": 1, "}": -1}.get(sign[0], 0)
        if depth == 0:
            return inside[: sign.start()].strip()
    return ""
