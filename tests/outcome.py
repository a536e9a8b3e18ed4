import json
from dataclasses import dataclass


@dataclass
class Outcome:
    """What a command printed."""

    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.split("\n") if line]
