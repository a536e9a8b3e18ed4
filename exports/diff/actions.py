from exports.diff.comparing import Diff, compare
from exports.models import QuestionSet, Release
from exports.releases.lineage import header_of
from exports.sets.contents import entries_of


def diff_releases(old: Release, new: Release) -> Diff:
    return compare(old.all_items(), new.all_items(), (old.header, new.header))


def changes_in(question_set: QuestionSet, since: Release | None) -> Diff:
    """What releasing it now would change."""
    items, header = (
        (entry.item for entry in entries_of(question_set)),
        header_of(question_set.project),
    )
    if since is None:
        return compare([], items, (header, header))
    return compare(since.all_items(), items, (since.header, header))
