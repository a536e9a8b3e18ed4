"""Telling which rows a project has imported before, perhaps in another way."""

from collections.abc import Sequence
from dataclasses import replace

from django.db.models import QuerySet

from benchwright.database.bulk import among
from benchwright.models import Project
from benchwright.notices import Notice
from curation.ingest.parsing import LogOptions, QueryRow
from curation.models import Query, Source


class KnownRows:
    """Looks some rows up at once. `row in known` then says whether the project has it."""

    def __init__(self, project: Project, rows: Sequence[QueryRow]) -> None:
        wanted = [row.fingerprint for row in rows]
        wanted += [other for row in rows for other in row.other_fingerprints]
        self._found = _find(project.queries.all(), wanted)
        self._found_without_history: set[str] = set()
        wanted = [other for row in rows for other in row.fingerprints_without_history]
        if wanted:
            old_logs = _logs(project).exclude(job__options__how__has_key="turns")
            old_queries = project.queries.filter(source_file__in=old_logs)
            self._found_without_history = _find(old_queries, wanted)
        self._rows = rows

    def __contains__(self, row: QueryRow) -> bool:
        if row.fingerprint in self._found:
            return True
        return self._had_other_columns(row) or self._had_no_history(row)

    def warnings(self, file_name: str) -> list[str]:
        """For the rows that the project has in another form than they would get now."""
        differing = [row for row in self._rows if row.fingerprint not in self._found]
        without_history = [row for row in differing if self._had_no_history(row)]
        if any(row.content.history for row in without_history):
            return [
                Notice(
                    "Rows of %(name)s were imported before without their conversation, and stay "
                    "as they are. To read them with it, undo that import first.",
                    name=file_name,
                )
            ]
        if without_history or any(map(self._had_other_columns, differing)):
            return [
                Notice(
                    "Rows of %(name)s were imported before with other columns, and stay as they "
                    "are. To read them in the new way, undo that import first. To change only "
                    "their categories, map the log's labels.",
                    name=file_name,
                )
            ]
        return []

    def _had_other_columns(self, row: QueryRow) -> bool:
        return not self._found.isdisjoint(row.other_fingerprints)

    def _had_no_history(self, row: QueryRow) -> bool:
        return not self._found_without_history.isdisjoint(row.fingerprints_without_history)


def earlier_readings(project: Project, options: LogOptions) -> list[LogOptions]:
    """The options, changed to each other way in which the project's logs were read."""
    found = []
    for job_options in _logs(project).values_list("job__options", flat=True):
        used = LogOptions.of_job(job_options["how"])
        other = replace(options, columns=used.columns, kind=used.kind)
        if used.without_history:
            other = replace(other, without_history=True, turns="", all_turns=used.all_turns)
        if other != options and other not in found:
            found.append(other)
    return found


def _logs(project: Project) -> QuerySet[Source]:
    return project.sources.filter(job__stage="ingest", added__gt=0, undone_at=None)


def _find(queries: QuerySet[Query], fingerprints: list[str]) -> set[str]:
    found = queries.filter(fingerprint__in=among(fingerprints))
    return set(found.order_by().values_list("fingerprint", flat=True))
