"""Logs as JSON Lines. They hold ids and places in the code, and never a user's text or a secret."""

import json
import logging
import re
import traceback
from datetime import UTC, datetime
from typing import Any

_PLACE = re.compile(r"(?:%(?:\(\w+\))?[\d.]*[a-z][\s:.]*)+")


class Formatter(logging.Formatter):
    """Facts come from `extra={"facts": ...}`.

    A message's arguments and an exception's words are left out, as either can quote a query, a key
    or an invitation's address.
    """

    def format(self, record: logging.LogRecord) -> str:
        # Another library's message with no arguments may have had them put in already.
        fixed = record.name.startswith("benchwright") or record.args
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "event": _PLACE.sub("…", str(record.msg)).strip()
            if fixed
            else f"{record.module}:{record.lineno}",
            "process": record.process,
            **getattr(record, "facts", {}),
        }
        if request := getattr(record, "request", None):
            line |= request_facts(request) | {"status": getattr(record, "status_code", None)}
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.extract_tb(error.__traceback__)
            line["error"] = type(error).__name__
            line["trace"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
        return json.dumps(line)


def request_facts(request: Any) -> dict[str, Any]:
    """The route's pattern stands for the address."""
    match = getattr(request, "resolver_match", None)
    return {"method": str(getattr(request, "method", ""))[:10], "route": match and match.route}


def tell_of_work(level: str) -> None:
    """For a server or a worker. A command has the terminal for that."""
    logging.getLogger("benchwright").setLevel(level)
