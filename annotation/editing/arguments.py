"""An item's content, as the flags of a command."""

from argparse import ArgumentParser
from collections.abc import Mapping
from typing import Any

from benchwright.items.history import ROLES, message
from benchwright.items.kinds import ITEM_KINDS

TEXT_FLAGS = ("question", "category", "subcategory", "reference")


def add_item_arguments(parser: ArgumentParser, required: str = "") -> None:
    for field in TEXT_FLAGS:
        parser.add_argument(f"--{field}", metavar="TEXT", required=field == required)
    parser.add_argument("--kind", dest="item_kind", choices=list(ITEM_KINDS))
    parser.add_argument(
        "--field",
        nargs=2,
        action="append",
        metavar=("NAME", "TEXT"),
        help="of its kind, such as options or tests; give all that it has",
    )
    history = parser.add_mutually_exclusive_group()
    history.add_argument(
        "--message",
        nargs=2,
        action="append",
        metavar=("ROLE", "TEXT"),
        help=f"of its history, where a role is {', '.join(ROLES)}; give all, the oldest first",
    )
    history.add_argument("--no-history", action="store_true", help="remove the earlier messages")
    criteria = parser.add_mutually_exclusive_group()
    criteria.add_argument(
        "--criterion",
        nargs=2,
        action="append",
        metavar=("POINTS", "TEXT"),
        help="give all, in their order; a fault has negative points",
    )
    criteria.add_argument("--no-criteria", action="store_true", help="remove the criteria")
    parser.add_argument(
        "--evidence",
        nargs=2,
        action="append",
        metavar=("URL", "QUOTE"),
        help="can be repeated; the URL may be ''",
    )


def add_dismiss_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--dismiss", nargs=2, action="append", default=[], metavar=("CHECK", "REASON")
    )


def item_fields(options: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of `ItemContent` for which a flag was given."""
    given = {field: options[field] for field in TEXT_FLAGS if options[field] is not None}
    if options["evidence"]:
        given["evidences"] = [{"url": url, "quote": quote} for url, quote in options["evidence"]]
    if options["message"] or options["no_history"]:
        given["history"] = [message(role, text) for role, text in options["message"] or []]
    if options["criterion"] or options["no_criteria"]:
        pairs = options["criterion"] or []
        given["criteria"] = [{"text": text, "points": points} for points, text in pairs]
    if options["item_kind"]:
        given["kind"] = options["item_kind"]
    if options["field"]:
        given["payload"] = dict(options["field"])
    return given
