"""Command-line options that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from benchwright.command import positive
from benchwright.judging import builtin
from benchwright.judging.kinds import KINDS
from curation.classify.taxonomy import BUILT_IN, parse_taxonomy
from curation.difficulty.actions import DEFAULT_KEEP
from curation.ingest.parsing import FIELDS
from curation.models import Rule
from curation.sources.uploads import from_paths

LOG_OPTIONS = ("column", "map", "encoding", "plain", "no_header", "all_turns", "limit", "kind")
LABEL_OPTIONS = ("category", "subcategory", "create")
TAXONOMY = "|".join([*BUILT_IN, "FILE"])


def add_file_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="in any supported format; - is stdin"
    )
    parser.add_argument("--encoding", default="", metavar="E", help="default: detected")


def add_column_arguments(parser: ArgumentParser) -> None:
    add_file_arguments(parser)
    parser.add_argument("--column", default="", metavar="C", help="the one that holds the question")
    parser.add_argument(
        "--map",
        action="append",
        default=[],
        metavar="FIELD=COLUMN",
        help=f"for {', '.join(FIELDS)}; several columns as in options=A,B,C; "
        "no column leaves the field out",
    )
    parser.add_argument(
        "--no-header", action="store_true", help="columns go by number, as in --column 2"
    )
    parser.add_argument(
        "--kind", choices=list(KINDS), default="", help="of the items; default: by their columns"
    )


def add_log_arguments(parser: ArgumentParser) -> None:
    add_column_arguments(parser)
    parser.add_argument("--plain", action="store_true", help="each line is a question")
    parser.add_argument(
        "--all-turns", action="store_true", help="take each user turn of a chat, not just the first"
    )
    parser.add_argument("--limit", type=positive, metavar="N", help="read only the first N rows")


def add_panel_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--models", required=True, type=names, metavar="A,B,C", help="added or recorded models"
    )
    parser.add_argument(
        "--judge",
        default=builtin.NAME,
        metavar="J",
        help="builtin (default), an added model or a recorded rater",
    )
    parser.add_argument(
        "--keep",
        type=share,
        default=DEFAULT_KEEP,
        metavar="SHARE",
        help="of each category (default: %(default)s)",
    )
    parser.add_argument("--by", choices=Rule.values, default=Rule.HARDEST.value)
    parser.add_argument(
        "--quorum", type=positive, metavar="N", help="N members' scores are enough (default: all)"
    )


def add_label_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--category", required=True, metavar="NAME")
    parser.add_argument("--subcategory", default="", metavar="NAME")
    parser.add_argument("--create", action="store_true", help="add the category to the taxonomy")


def read_taxonomy(argument: str | None) -> Any:
    """A built-in taxonomy's name as it is, or the JSON in the file of that name."""
    if argument is None or argument in BUILT_IN:
        return argument
    with from_paths([argument]) as (upload,):
        return parse_taxonomy(upload.file.read(), upload.name)


def pick(options: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: options[name] for name in names}


def names(value: str) -> list[str]:
    return [name.strip() for name in value.split(",") if name.strip()]


def share(value: str) -> float:
    with suppress(ValueError):
        if 0 < float(value) <= 1:
            return float(value)
    raise ArgumentTypeError(f"{value!r} is not a share above 0 and at most 1")
