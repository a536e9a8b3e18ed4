"""A model's calls a minute and calls at once, shared out among processes through the database."""

import time
from contextlib import suppress
from datetime import timedelta

from django.db import Error, IntegrityError, connection, transaction
from django.utils import timezone

from benchwright.database.locks import lock_call_slots
from benchwright.llm.rate_limits import SHARE_SECONDS, SlotRequest, fair_shares
from benchwright.models import CallSlots, Pace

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


def share_slots(request: SlotRequest) -> int:
    """How many calls the process may have in flight, until it asks again."""
    try:
        granted = _share_slots(request)
    except Error:
        connection.close()
        return 0
    if not request.wanted:
        connection.close()
    return granted


@transaction.atomic
def _share_slots(request: SlotRequest) -> int:
    lock_call_slots()
    now = timezone.now()
    rows = CallSlots.objects.filter(model=request.model)
    own = rows.filter(process=request.process)
    if not request.wanted:
        (own | rows.filter(ends_at__lte=now)).delete()
        return 0
    others = list(rows.filter(ends_at__gt=now).exclude(process=request.process))
    wanted = {each.process: each.wanted for each in others} | {request.process: request.wanted}
    fair = fair_shares(request.limit, wanted, time.time())[request.process]
    # Another process gives a slot up only when its call has ended.
    granted = max(0, min(fair, request.limit - sum(each.held for each in others)))
    facts = {
        "held": max(granted, request.in_use),
        "wanted": request.wanted,
        "ends_at": now + timedelta(seconds=SHARE_SECONDS),
    }
    if not own.update(**facts):
        CallSlots.objects.create(model=request.model, process=request.process, **facts)
    return granted


def unshared(request: SlotRequest) -> int:
    return request.limit
