from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    OK = "ok"
    CUT_OFF = "cut_off"
    EMPTY = "empty"
    FAILED = "failed"


@dataclass(frozen=True)
class Reply:
    status: Status
    text: str = ""
    reason: str = ""
