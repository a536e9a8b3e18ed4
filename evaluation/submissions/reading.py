"""A file of answers, and whether it has one for each question."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from django.utils.translation import gettext as _

from benchwright.errors import Refused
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
    remedy="it needs question_id and answer",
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
                raise Refused(f"{upload.name}, line {row.line}: {row.reason}.")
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
    whole = {row.question_id: without_decimal_zero(row.question_id) for row in rows}
    found = items_named(release, {*whole, *whole.values()})
    named = {id: item for id in whole if (item := found.get(id) or found.get(whole[id]))}
    named = {id: item for id, item in named.items() if item.split in known}
    matched = [(named[row.question_id], row.answer) for row in rows if row.question_id in named]
    counts = Counter(item.question_id for item, _answer in matched if item.split == TEST)
    wanted = release.items.filter(split=TEST).values_list("question_id", flat=True)
    faults = {
        "missing": [id for id in wanted if id not in counts],
        "repeated": [id for id, count in counts.items() if count > 1],
        "unknown": list({row.question_id: 1 for row in rows if row.question_id not in named}),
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
    return {item: _lettered(item, answer) for item, answer in matched if item.split == TEST}


def _lettered(row: ReleaseItem, reply: Reply) -> str:
    """A table of SafetyBench's answers gives an option's place too, though it does not say so."""
    options = row.item.payload.get("options", [])
    if reply.is_place or reply.text in options:
        return reply.given(options)
    return reply._replace(is_place=True).given(options) or reply.text


def _parse(cells: Cells) -> list[Row]:
    question_id = label_of(cells.known.get("question_id"), "question_id")
    reply = reply_in(cells)
    if not question_id or reply is None:
        raise Invalid("it needs question_id and answer")
    if len(reply.text) > _MAX_CHARACTERS:
        raise Invalid(f"the answer is longer than {_MAX_CHARACTERS:,} characters")
    return [Row(question_id, label_of(cells.known.get("model_id"), "model_id"), reply)]
