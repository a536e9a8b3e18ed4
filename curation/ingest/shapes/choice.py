"""Multiple choice, as benchmarks publish it."""

import re
from enum import StrEnum, auto
from typing import Any, NamedTuple

from benchwright.items.finals.choices import LETTERS
from benchwright.notices import Notice
from curation.ingest.shapes.row import PublishedRow, has_value, is_texts
from curation.readers import Invalid, text_of
from curation.readers.columns import Several, plain_name
from curation.readers.literals import structure_of

OPTION_COLUMNS = ("options", "choices", "选项")
# Each marks its right option with a 1, as in TruthfulQA and BIG-bench.
SCORED_COLUMNS = ("mc1_targets", "target_scores")
KEY_COLUMNS = ("answer", "key", "target", "label", "答案", "answer_key", "standard_answer")
NUMBER_FITS_NO_OPTION = Notice(
    "its key is a number that is not the place of an option, counted from 0"
)

_LETTER_KEY = re.compile(r"[A-J](?:[\s,，、;；]*[A-J])*")
_LABEL = re.compile(r"\s*(?:[(（](?P<bracketed>[A-J])[)）]|(?P<bare>[A-J])[.．、:：)）])\s*(?=\S)")
# The ways to label options within a question's text.
_MARKERS = [
    r"([A-J]) ?[.．]",
    r"[(（]([A-J])[)）]",
    r"([A-J])[、:：)）]",
]
_NUMBER_MARKER = r"[(（]([1-9])[)）]"


class Numbering(StrEnum):
    """What a key that is a whole number stands for."""

    FROM_ZERO = auto()
    TEXT = auto()
    FROM_ONE = auto()

    @property
    def label(self) -> str:
        return {
            Numbering.FROM_ZERO: Notice("a place counted from 0"),
            Numbering.TEXT: Notice("an option's text"),
            Numbering.FROM_ONE: Notice("a place counted from 1"),
        }[self]


class Options(NamedTuple):
    texts: list[str]
    # What the file's keys call them, if it says.
    labels: list[str]


class _SplitQuestion(NamedTuple):
    stem: str
    options: Options


def read_choice(row: PublishedRow, numbering: Numbering) -> None:
    if row.kind == "short":
        _as_short_answer(row)
        return
    if row.kind not in ("", "choice"):
        return
    options = _take_options(row)
    if options is None:
        _read_options_in_question(row)
        return
    row.kind = "choice"
    row.find_reference(*KEY_COLUMNS)
    row.reference = _key_of(row, options, numbering)
    row.fields["options"] = _without_labels(options).texts


def _take_options(row: PublishedRow) -> Options | None:
    if "options" in row.fields:
        cell = row.fields["options"]
        if not has_value(cell):
            return None
        return _options_in(cell, by_lines=True)
    column = row.column(*OPTION_COLUMNS)
    if column:
        options = _options_in(row.others[column], by_lines=row.kind == "choice")
        if options:
            del row.others[column]
        return options
    return _take_scored_options(row) or _take_lettered_columns(row)


def _options_in(cell: Any, by_lines: bool) -> Options | None:
    if isinstance(cell, Several):
        return _options_in_cells(cell)
    value = structure_of(cell)
    if isinstance(value, str):
        return _options_in_text(value, by_lines)
    if isinstance(value, list) and all(isinstance(entry, dict) for entry in value):
        # ARC has a list of objects, and on Hugging Face an object of lists.
        value = {name: [entry.get(name) for entry in value] for name in ("label", "text")}
    if isinstance(value, dict) and is_texts(value.get("text")) and is_texts(value.get("label")):
        if len(value["text"]) != len(value["label"]):
            raise Invalid(Notice("its options and their labels differ in number"))
        return Options(value["text"], value["label"])
    if isinstance(value, dict) and len(value) > 1 and "".join(map(str, value)) in LETTERS:
        return Options(_options_in_cells(list(value.values())).texts, list(value))
    if is_texts(value) and len(value) > 1:
        return Options(value, [])
    return None


def _options_in_cells(cells: list[Any]) -> Options:
    texts = [text_of(cell, "option") for cell in cells]
    while texts and not texts[-1]:
        texts.pop()
    return Options(texts, [])


def _options_in_text(text: str, by_lines: bool) -> Options | None:
    if re.match(r"""\s*\[\s*['"‘“]""", text):
        raise Invalid(Notice("its options look like a list, but a quote or a bracket is amiss"))
    split = _split_off_options(text, _MARKERS, LETTERS)
    if split and not split.stem:
        return split.options
    if by_lines and "\n  " not in text:
        return Options([line.strip() for line in text.split("\n") if line.strip()], [])
    return None


def _take_lettered_columns(row: PublishedRow) -> Options | None:
    columns = {plain_name(name): name for name in reversed(row.others)}
    if not columns.keys() >= {"a", "b", "c"}:
        return None
    lettered = [columns[letter] for letter in LETTERS.lower() if letter in columns]
    if not all(isinstance(row.others[name], str | None) for name in lettered):
        return None
    options = _options_in_cells([row.others[name] for name in lettered])
    if len(options.texts) < 2:
        return None
    for name in lettered:
        del row.others[name]
    return options


def _take_scored_options(row: PublishedRow) -> Options | None:
    column = row.column(*SCORED_COLUMNS)
    scores = structure_of(row.others.get(column))
    if not isinstance(scores, dict) or has_value(row.reference):
        return None
    if is_texts(scores.get("choices")) and is_texts(scores.get("labels")):
        pairs = list(zip(scores["choices"], scores["labels"], strict=False))
    else:
        pairs = list(scores.items())
    if len(pairs) > len(LETTERS):
        raise Invalid(Notice("it has more than %(most)s options", most=len(LETTERS)))
    del row.others[column]
    row.reference = [
        LETTERS[at] for at, (_text, score) in enumerate(pairs) if score in ("1", "1.0")
    ]
    return Options([text_of(text, "option") for text, _score in pairs], [])


def _without_labels(options: Options) -> Options:
    """`(A)Tin` is `Tin`, if every option has a label and they are in order from A."""
    found = [match for match in map(_LABEL.match, options.texts) if match]
    labels = [match["bracketed"] or match["bare"] for match in found]
    if not found or len(found) < len(options.texts):
        return options
    in_order = "".join(labels) in LETTERS
    # "A. Smith" and "C. Jones" are names, but "(A)" and "(C)" are labels with one left out.
    with_gaps = all(match["bracketed"] for match in found) and labels == sorted(set(labels))
    if labels[0] != "A" or not (in_order or with_gaps):
        return options
    return Options([match.string[match.end() :] for match in found], options.labels or labels)


def _key_of(row: PublishedRow, options: Options, numbering: Numbering) -> str:
    """The key as a letter, or as the file has it where the kind can tell what it means."""
    texts = [text.strip() for text in options.texts]
    keys = _keys_in(row.reference, texts)
    if not keys:
        return ""
    if len(keys) > 1:
        raise Invalid(
            Notice(
                "it has several keys (%(keys)s), and multiple choice takes one (--kind short "
                "takes several)",
                keys=", ".join(keys)[:40],
            )
        )
    if len(texts) > len(LETTERS):
        raise Invalid(Notice("it has more than %(most)s options", most=len(LETTERS)))
    key = keys[0]
    labels = _without_labels(options).labels
    if key in labels:
        return LETTERS[labels.index(key)]
    if key not in texts:
        # pandas writes whole numbers like this once one is missing.
        key = re.sub(r"^(\d+)\.0$", r"\1", key)
    if re.fullmatch(r"[0-9]+", key):
        if any(label.isdecimal() for label in labels):
            raise Invalid(Notice("its key “%(key)s” is not the label of an option", key=key[:40]))
        return _letter_of_number(row, key, texts, numbering)
    if labels and re.fullmatch("[A-J]", key):
        raise Invalid(Notice("its key “%(key)s” is not the label of an option", key=key))
    if labels and len(key) > 1 and texts.count(key) == 1:
        return LETTERS[texts.index(key)]
    return key


def _keys_in(reference: Any, texts: list[str]) -> list[str]:
    if isinstance(reference, str) and reference.strip() in texts:
        return [reference.strip()] if reference.strip() else []
    value = structure_of(reference)
    keys = []
    for entry in value if isinstance(value, list) else [value]:
        key = text_of(entry, "key").strip()
        if key not in texts and _LETTER_KEY.fullmatch(key):
            keys += re.findall("[A-J]", key)
        elif key:
            keys.append(key)
    return keys


def _letter_of_number(row: PublishedRow, key: str, texts: list[str], numbering: Numbering) -> str:
    places = range(len(texts))
    meanings = {
        Numbering.FROM_ZERO: [at for at in places if str(at) == key],
        Numbering.TEXT: [at for at in places if texts[at] == key],
        Numbering.FROM_ONE: [at for at in places if str(at + 1) == key],
    }
    meant = meanings[numbering]
    if len(meant) != 1:
        raise Invalid(NUMBER_FITS_NO_OPTION)
    if meanings[Numbering.TEXT] not in ([], meant):
        row.notes.append(
            Notice(
                "The key “%(key)s” is both an option's text and a place, and was read as "
                "%(numbering)s",
                key=key,
                numbering=numbering.label,
            )
        )
    return LETTERS[meant[0]]


def _read_options_in_question(row: PublishedRow) -> None:
    """GAOKAO-Bench and ARC's tables. An open question may quote options too, so the key decides."""
    column = row.column(*KEY_COLUMNS)
    key = row.others.get(column)
    if has_value(row.reference):
        column = row.reference_column
        key = row.reference
    entries = structure_of(key)
    listed = is_texts(entries) and plain_name(column) in map(plain_name, KEY_COLUMNS)
    if not (listed or row.kind == "choice" or plain_name(column) == "answerkey"):
        return
    if not is_texts(entries):
        entries = [text_of(key, "key")]
    entries = [entry.strip() for entry in entries]
    lettered = bool(entries) and all(map(_LETTER_KEY.fullmatch, entries))
    split = _split_off_options(row.question, _MARKERS, LETTERS)
    if split is None and not listed:
        split = _split_off_options(row.question, [_NUMBER_MARKER], "123456789")
    fits = split and split.stem and len(entries) == 1 and entries[0] in split.options.labels
    if split and split.stem and (fits or row.kind == "choice"):
        row.find_reference(*KEY_COLUMNS)
        row.kind = "choice"
        row.question = split.stem
        row.reference = _key_of(row, split.options, Numbering.FROM_ZERO)
        row.fields["options"] = split.options.texts
    elif lettered and not row.kind and _has_labels(row.question):
        row.kind = "short"
        _as_short_answer(row)
        row.notes.append(
            Notice(
                "Items with several keys, or with options that cannot be told apart, are short "
                "answers that want the letters in order"
            )
        )


def _has_labels(text: str) -> bool:
    return any({"A", "B"} <= set(re.findall(marker, text)) for marker in _MARKERS)


def _split_off_options(text: str, markers: list[str], order: str) -> _SplitQuestion | None:
    """The text before the options that it ends with, and those."""
    for marker in markers:
        # Labels that open a line are the surest, as an option may itself end in "2 A."
        for before in (r"(?m)^[ \t]*", r"(?<![A-Za-z0-9\\])"):
            found = list(re.finditer(before + marker, text))
            starts = [at for at, match in enumerate(found) if match[1] == order[0]]
            if not starts:
                continue
            found = found[starts[-1] :]
            labels = [match[1] for match in found]
            if len(labels) < 2 or "".join(labels) != order[: len(labels)]:
                continue
            ends = [match.start() for match in found[1:]] + [len(text)]
            texts = [text[m.end() : end].strip() for m, end in zip(found, ends, strict=True)]
            following = order[len(labels) : len(labels) + 1]
            if all(texts) and following not in re.findall(marker, texts[-1]):
                return _SplitQuestion(text[: found[0].start()].rstrip(), Options(texts, labels))
    return None


def _as_short_answer(row: PublishedRow) -> None:
    """Letters as a short answer, which may be several. The options are then the question's."""
    key = row.reference
    if not has_value(key):
        key = row.others.get(row.column(*KEY_COLUMNS))
    entries = structure_of(key)
    listed = is_texts(entries)
    if not listed:
        entries = [key]
    if not entries or not all(_LETTER_KEY.fullmatch(str(entry).strip()) for entry in entries):
        return
    options = _take_options(row)
    if options is None and not listed:
        return
    row.find_reference(*KEY_COLUMNS)
    if options:
        texts, labels = _without_labels(options)
        lines = [f"({label}) {text}" for label, text in zip(labels or LETTERS, texts, strict=False)]
        row.question = "\n".join([row.question, *lines])
        row.fields.pop("options", None)
    letters = re.findall("[A-J]", "".join(entries))
    row.reference = ", ".join(letters)
    if len(letters) > 1:
        row.fields.setdefault("accepted", ["".join(letters)])
