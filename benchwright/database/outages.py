"""When the database cannot be reached, or cannot write."""

import time

from django.db import Error, InterfaceError, OperationalError, connection

from benchwright.database.space import full_disk
from benchwright.notices import Notice, quoted

DATABASE_ERRORS = (OperationalError, InterfaceError)
# Long enough for a restart.
_RECONNECT_SECONDS = 60


def explain(error: Exception) -> str:
    """One sentence for the user, about an error of the database or of a file."""
    disk = full_disk(error)
    if disk:
        return disk.message()
    # Its first line only: the others can quote a row.
    cause = getattr(error, "strerror", None) or str(error).strip().partition("\n")[0]
    return Notice("Reading or writing data failed: %(cause)s.", cause=quoted(cause.rstrip(".")))


def connection_was_lost(error: Exception) -> bool:
    """Whether this thread's connection was lost. If so, its next statement makes a new one."""
    if full_disk(error):
        return False
    # The error's code is checked first, as leaving `atomic` may have reconnected already. 08 is a
    # connection's fault and 57P a server's shutdown; the driver's own errors have none.
    code = getattr(error.__cause__, "sqlstate", "")
    lost = code is None or code.startswith(("08", "57P"))
    if not lost and connection.connection is not None and connection.is_usable():
        return False
    connection.close()
    return True


def reconnect() -> None:
    deadline = time.monotonic() + _RECONNECT_SECONDS
    while True:
        try:
            return connection.ensure_connection()
        except Error:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.5)
