"""Answering an upload that the web server has no room to receive.

Waitress writes a large body to a temporary file before Django sees the request. If that fails, it
would drop the connection without a word.
"""

import json
import logging
from contextlib import suppress
from typing import Any

from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error

from benchwright.database.space import Disk
from benchwright.errors import lacks_space

logger = logging.getLogger(__name__)


class _NoRoom(Error):
    def __init__(self, path: str) -> None:
        super().__init__(Disk.TEMPORARY.message(with_path=False))
        self._is_for_api = path.startswith("/api/")

    def to_response(self, ident: Any = None) -> Any:
        body = self.body
        content_type = "text/plain; charset=utf-8"
        if self._is_for_api:
            body = json.dumps({"detail": body})
            content_type = "application/json"
        return "503 Service Unavailable", [("Content-Type", content_type)], body.encode()


class _Parser(HTTPRequestParser):
    path: str
    # The bytes of a body that are still to come, once it is known that it cannot be kept.
    _bytes_to_discard: int | None = None

    def received(self, data: bytes) -> int:
        if self._bytes_to_discard is None:
            try:
                return super().received(data)
            except OSError as error:
                if not lacks_space(error):
                    raise
                self._give_up()
        assert self._bytes_to_discard is not None
        # A client reads no answer until it has sent everything.
        self._bytes_to_discard -= len(data)
        if self._bytes_to_discard <= 0:
            self.error = _NoRoom(self.path)
            self.completed = True
        return len(data)

    def _give_up(self) -> None:
        logger.error("request.no_room")
        self._bytes_to_discard = self.content_length - self.body_bytes_received
        # Closing tries once more to write what was buffered.
        with suppress(OSError):
            self.close()
        self.body_rcv = None


class Channel(HTTPChannel):
    parser_class = _Parser
