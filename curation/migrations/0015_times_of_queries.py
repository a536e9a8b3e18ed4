"""Give the queries that were imported earlier the time that their metadata has."""

import re
from datetime import UTC, datetime
from typing import Any

from django.db import migrations

KEYS = [
    *("timestamp", "createdat", "createtime", "starttime", "time", "datetime", "date", "created"),
    *("ts", "时间", "创建时间", "提问时间", "日期"),
]


def read_time(text: str) -> datetime | None:
    loose = r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?: +(\d\d?):(\d\d)(?::(\d\d))?)?"
    try:
        if re.fullmatch(r"\d{10}(?:\d{3}){0,3}(?:\.\d+)?", text):
            return datetime.fromtimestamp(int(text[:10]), UTC)
        if parts := re.fullmatch(loose, text):
            text = "{}-{:0>2}-{:0>2}T{:0>2}:{:0>2}:{:0>2}".format(*parts.groups("0"))
        time = datetime.fromisoformat(text.removesuffix(" UTC"))
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def fill_times(apps: Any, schema_editor: Any) -> None:
    model = apps.get_model("curation", "Query")
    queries = model.objects.exclude(metadata={}).only("metadata").order_by("pk")
    last = 0
    while chunk := list(queries.filter(pk__gt=last)[:2000]):
        last = chunk[-1].pk
        for query in chunk:
            values = {
                re.sub(r"[\s_-]", "", key.lower()): value for key, value in query.metadata.items()
            }
            times = (read_time(str(values[key]).strip()) for key in KEYS if key in values)
            query.asked_at = next(filter(None, times), None)
        timed = [query for query in chunk if query.asked_at]
        model.objects.bulk_update(timed, ["asked_at"], batch_size=200)


class Migration(migrations.Migration):
    dependencies = [("curation", "0014_histories")]

    operations = [migrations.RunPython(fill_times, migrations.RunPython.noop)]
