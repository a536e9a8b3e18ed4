"""The errors with which an action refuses. Pages, the API and commands each show them their way."""

from __future__ import annotations

import errno
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


class Refused(Exception):
    """The input cannot be accepted. The message is one sentence, written for the user."""

    status = 400

    def __init__(self, message: StrOrPromise, *, result: Mapping[str, Any] | None = None) -> None:
        super().__init__(str(message))
        self.result = dict(result or {})


class Forbidden(Refused):
    status = 403


class NotFound(Refused):
    status = 404


class Conflict(Refused):
    """The request was valid, but something has changed since the caller last looked."""

    status = 409


class DiskFull(Refused):
    """The same request will succeed once someone has freed some space."""

    status = 503


class TooSoon(Refused):
    """A rate limit. The same request will succeed after `seconds`."""

    status = 429

    def __init__(self, message: StrOrPromise, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds


def lacks_space(error: BaseException | None) -> bool:
    """Whether this error, or one that caused it, is a file system's refusal to store more."""
    while error is not None:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            return True
        error = error.__cause__
    return False
