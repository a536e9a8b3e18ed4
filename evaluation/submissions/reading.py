"""A file of answers, and whether it has one for each question."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from django.utils.translation import gettext as _

from benchwright.errors import Refused
from benchwright.notices import Notice
from curation.readers.columns import Schema, label_of
from curation.readers.reading import Cells, Parsed, Reading
from curation.readers.rows import Hints, Invalid
from curation.record.replies import ALIASES, Reply, reply_in, without_decimal_zero
from curation.sources.uploads import Upload
from exports.formats.bundle import listed
from exports.formats.item import TEST
from exports.models import Release, ReleaseItem
from exports.releases.lineage import items_named

_SCHEMA = Schema(
    aliases=ALIASES,
    required="question_id",
    remedy=Notice("it needs question_id and answer"),
    takes_members=True,
)
# Room for every split of a release and for mistakes, and none for a file that fills the memory.
_SPARE_ROWS = 10_000
_MAX_CHARACTERS = 200_000


class Row(NamedTuple):
    question_id: str
    model: str
    answer: Reply


def read_rows(uploads: Sequence[Upload], encoding: str, release: Release) -> list[Row]:
    """All of them, or none."""
    rows = []
    for upload in uploads:
        for row in Reading(upload.file, upload.name, _SCHEMA, _parse, Hints(encoding)):
            if not isinstance(row, Parsed):
                raise Refused(
                    Notice(
                        "%(name)s, line %(line)s: %(reason)s.",
                        name=upload.name,
                        line=row.line,
                        reason=row.reason,
                    )
                )
            rows.append(row.value)
            if len(rows) > release.size + _SPARE_ROWS:
                raise Refused(_("The file has far more answers than there are questions."))
    return rows


def model_of(rows: Sequence[Row], given: str) -> str:
    names = sorted({row.model for row in rows if row.model})
    if len(names) > 1:
        message = _("A submission is of one model, and the file has these: %(names)s.")
        raise Refused(message % {"names": listed(names)})
    if not (given or names):
        raise Refused(_("The file has no model_id; give the model's name."))
    return given or names[0]


def match(rows: Sequence[Row], release: Release, known: Sequence[str]) -> dict[ReleaseItem, str]:
    """The answer to each test item. Those to the other `known` splits are passed over."""
    # A spreadsheet may have turned the id 7 into 7.0.
    cleaned = {row.question_id: without_decimal_zero(row.question_id) for row in rows}
    found = items_named(release, {*cleaned, *cleaned.values()})
    named = {}
    for id, cleaned_id in cleaned.items():
        item = found.get(id) or found.get(cleaned_id)
        if item and item.split in known:
            named[id] = item
    matched = [(named[row.question_id], row.answer) for row in rows if row.question_id in named]
    counts = Counter(item.question_id for item, _answer in matched if item.split == TEST)
    wanted = release.items.filter(split=TEST).values_list("question_id", flat=True)
    faults = {
        "missing": [id for id in wanted if id not in counts],
        "repeated": [id for id, count in counts.items() if count > 1],
        "unknown": [id for id in cleaned if id not in named],
    }
    if any(faults.values()):
        messages = {
            "missing": _("Missing ids: %(ids)s."),
            "repeated": _("Repeated ids: %(ids)s."),
            "unknown": _("Unknown ids: %(ids)s."),
        }
        named_faults = [
            messages[name] % {"ids": listed(ids, 20)} for name, ids in faults.items() if ids
        ]
        raise Refused(" ".join([*named_faults, _("Nothing was scored.")]), result=faults)
    return {item: _answer_text(item, answer) for item, answer in matched if item.split == TEST}


def _answer_text(row: ReleaseItem, reply: Reply) -> str:
    """A number is read as an option's index, as in SafetyBench's tables, unless it is an option."""
    options = row.item.payload.get("options", [])
    if reply.is_place or reply.text in options:
        return reply.given(options)
    return reply._replace(is_place=True).given(options) or reply.text


def _parse(cells: Cells) -> list[Row]:
    question_id = label_of(cells.known.get("question_id"), "question_id")
    reply = reply_in(cells)
    if not question_id or reply is None:
        raise Invalid(Notice("it needs question_id and answer"))
    if len(reply.text) > _MAX_CHARACTERS:
        raise Invalid(
            Notice("the answer is longer than %(most)s characters", most=f"{_MAX_CHARACTERS:,}")
        )
    return [Row(question_id, label_of(cells.known.get("model_id"), "model_id"), reply)]
