"""A model's calls a minute, shared out among processes through the database."""

import time
from contextlib import suppress

from django.db import Error, IntegrityError, connection

from benchwright.models import Pace

# Each process reserves only one call ahead. A longer line than this means a clock was set back.
_MOST_IN_LINE = 1000


def reserve_call(model: str, interval: float) -> float:
    """Take the model's next free moment. Returns the seconds until then."""
    row = Pace.objects.filter(model=model)
    while True:
        try:
            free_at = row.values_list("free_at", flat=True).first()
            now = time.time()
            if free_at is None:
                with suppress(IntegrityError):
                    Pace.objects.create(model=model, free_at=0)
                continue
            at = free_at if now < free_at < now + _MOST_IN_LINE * interval else now
            # The row count says whether another process came between.
            if row.filter(free_at=free_at).update(free_at=at + interval):
                return at - time.time()
        except Error:
            # The job's next commit will meet the same error, and stop the job.
            connection.close()
            return interval
