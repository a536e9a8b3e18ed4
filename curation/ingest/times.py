"""When a row's question was asked, from its metadata."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache
from typing import Any

from curation.readers.columns import plain_name

# Likeliest first.
_NAMES = [
    *("timestamp", "createdat", "createtime", "starttime", "time", "datetime", "date", "created"),
    *("ts", "starttimeunixnano", "时间", "创建时间", "提问时间", "日期"),
]
# Seconds since 1970, or a thousandth, millionth or billionth of them.
_EPOCH = re.compile(r"(?P<seconds>\d{10})(?:\d{3}){0,3}(?:\.\d+)?")
# As spreadsheets write it: 2026/1/5 9:30, or 2026年1月5日.
_LOOSE = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?: +(\d\d?):(\d\d)(?::(\d\d))?)?")


def time_in(metadata: dict[str, Any]) -> datetime | None:
    for key in _time_keys(tuple(metadata)):
        if time := _read_time(str(metadata[key]).strip()):
            return time
    return None


@lru_cache(maxsize=256)
def _time_keys(keys: tuple[str, ...]) -> list[str]:
    present = {plain_name(key): key for key in keys}
    return [present[name] for name in _NAMES if name in present]


def _read_time(text: str) -> datetime | None:
    """A time with no zone is taken as UTC. 01/02/2026 is not read, as it could be either month."""
    try:
        if epoch := _EPOCH.fullmatch(text):
            return datetime.fromtimestamp(int(epoch["seconds"]), UTC)
        if loose := _LOOSE.fullmatch(text):
            year, month, day, hour, minute, second = map(int, loose.groups("0"))
            return datetime(year, month, day, hour, minute, second, tzinfo=UTC)
        # As in an HTTP header: Thu, 05 Nov 2026 10:00:00 GMT.
        read = parsedate_to_datetime if text[:3].isalpha() else datetime.fromisoformat
        time = read(text.removesuffix(" UTC"))
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
