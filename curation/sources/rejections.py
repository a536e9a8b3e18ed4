"""A file's rejected rows, for download."""

from collections.abc import Iterator
from itertools import chain

from django.http import StreamingHttpResponse

from benchwright.chunks import chunked_rows
from benchwright.spreadsheets import csv_lines
from curation.models import Source


def rejections_csv(source: Source) -> Iterator[str]:
    rows = chain.from_iterable(chunked_rows(source.rejections.all()))
    cells = ((row.line, row.reason, row.excerpt) for row in rows)
    return csv_lines(chain([("line", "reason", "text")], cells))


def download_rejections(source: Source) -> StreamingHttpResponse:
    disposition = f'attachment; filename="rejected-{source.pk}.csv"'
    return StreamingHttpResponse(
        rejections_csv(source),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": disposition},
    )
