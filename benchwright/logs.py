"""Logs as JSON Lines. They hold ids and places in the code, and never a user's text or a secret."""

import json
import logging
import re
import traceback
from datetime import UTC, datetime
from typing import Any

_PLACEHOLDER = re.compile(r"(?:%(?:\(\w+\))?[\d.]*[a-z][\s:.]*)+")


class Formatter(logging.Formatter):
    """Facts come from `extra={"facts": ...}`.

    A message's arguments and an exception's words are left out, as either can quote a query, a key
    or a secret link.
    """

    def format(self, record: logging.LogRecord) -> str:
        # Another library's message with no arguments may have had them put in already.
        is_template = record.name.startswith("benchwright") or record.args
        if is_template:
            event = _PLACEHOLDER.sub("…", str(record.msg)).strip()
        else:
            event = f"{record.module}:{record.lineno}"
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "event": event,
            "process": record.process,
            **getattr(record, "facts", {}),
        }
        if request := getattr(record, "request", None):
            line |= request_facts(request) | {"status": getattr(record, "status_code", None)}
        _type, error, _traceback = record.exc_info or (None, None, None)
        if error:
            frames = traceback.extract_tb(error.__traceback__)
            line["error"] = type(error).__name__
            line["trace"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
        return json.dumps(line)


def request_facts(request: Any) -> dict[str, Any]:
    """The method and the route's pattern. The URL itself may hold a secret or a search."""
    match = getattr(request, "resolver_match", None)
    return {"method": str(getattr(request, "method", ""))[:10], "route": match and match.route}


def enable_service_logs(level: str) -> None:
    """Log at this level, in a server or a worker. Other commands log errors only."""
    logging.getLogger("benchwright").setLevel(level)
