"""What must be known of a whole file of records before its first row is stored."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace

from benchwright.models import Project
from benchwright.notices import Notice
from curation.readers import BadRow, Parsed
from curation.record.ids import QueriesById, queries_named
from curation.record.parsing import RecordRow
from curation.record.replies import without_decimal_zero

_SAMPLED_IDS = 500
# Not all, as an item may have been erased since, or an id mistyped.
_NEARLY_ALL = 0.9


class FileSurvey:
    def __init__(self, rows: Iterable[Parsed[RecordRow] | BadRow]) -> None:
        self._remaining = Counter[int]()
        self._has_ratings = False
        # The first ids, each with what its row quotes of the question.
        self._quotes: dict[str, str] = {}
        for each in rows:
            if isinstance(each, BadRow):
                continue
            row = each.value
            self._has_ratings |= bool(row.rating or row.criterion)
            if not row.judge_failed:
                self._remaining[_record_key(row)] += 1
            if len(self._quotes) < _SAMPLED_IDS:
                self._quotes.setdefault(row.question_id, row.quote)

    def with_superseded(self, row: RecordRow) -> RecordRow:
        """Call it once for each row, in order. Reruns append to a file, so the last row counts."""
        key = _record_key(row)
        if not row.judge_failed:
            self._remaining[key] -= 1
        # Among ratings, an earlier answer on a row of its own may be the one that was rated.
        replaceable = row.rater or not self._has_ratings
        return replace(row, superseded=bool(replaceable and self._remaining[key]))

    def intended_release(self, project: Project, warn: Callable[[str], None]) -> str:
        """The release whose ids the file has, if they are plainly not a log's.

        A release numbers its items itself, so a log may have the same id for another query.
        """
        versions = list(project.releases.values_list("version", flat=True))
        if not versions:
            return ""
        in_logs = self._look_up(project, "")
        for version in versions:
            in_release = self._look_up(project, version)
            if len(in_release) >= _NEARLY_ALL * len(self._quotes):
                break
        else:
            return ""
        if all(in_release[name][0] in in_logs.get(name, []) for name in in_release):
            return ""
        quoted_from_logs = self._count_quoted(in_logs)
        quoted_from_release = self._count_quoted(in_release)
        if quoted_from_logs > quoted_from_release:
            return ""
        if quoted_from_release > quoted_from_logs or len(in_release) > len(in_logs):
            warn(
                Notice(
                    "The ids were read as those of release %(version)s; --release names another.",
                    version=version,
                )
            )
            return str(version)
        warn(
            Notice(
                "The ids were read as the log's, but release %(version)s gives them to other "
                "queries. For answers to an export, use --release %(version)s.",
                version=version,
            )
        )
        return ""

    def _look_up(self, project: Project, release: str) -> QueriesById:
        spellings = {*self._quotes, *map(without_decimal_zero, self._quotes)}
        named = queries_named(project, spellings, "", release)
        found = {}
        for name in self._quotes:
            if queries := named.get(name) or named.get(without_decimal_zero(name)):
                found[name] = queries
        return found

    def _count_quoted(self, named: QueriesById) -> int:
        return sum(
            any(query.current.question in self._quotes[name] for query in queries)
            for name, queries in named.items()
            if self._quotes[name]
        )


def _record_key(row: RecordRow) -> int:
    return hash((row.question_id, row.model, row.rater, row.criterion and row.criterion.number))
