"""The diff of two releases, and its summary for the API and the commands."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from django.db.models import Q
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.views import ApiView
from benchwright.database.bulk import among
from exports.diff.comparing import Diff, compare
from exports.models import QuestionSet, Release
from exports.releases.card import release_notes
from exports.releases.lineage import find_release


def diff_releases(old: Release, new: Release) -> Diff:
    diff = compare(old.all_items(), new.all_items(), (old.header, new.header))
    between = QuestionSet.objects.filter(
        project=old.project, releases__gt=old.pk, releases__lte=new.pk
    ).filter(Q(releases__is_published=True) | Q(releases=new))
    return with_retired(diff, old, between)


def with_retired(diff: Diff, old: Release, sets: Iterable[QuestionSet]) -> Diff:
    """The same diff, with the reasons for which these sets retired its removed items."""
    reasons = {pk: why for each in sets for why, ids in each.retired.items() for pk in ids}
    rows = old.items.filter(query__in=among(list(reasons))).values_list("question_id", "query")
    reason_of = {question_id: reasons[query] for question_id, query in rows}
    retired = defaultdict(list)
    for change in diff.of_kind("removed"):
        if reason := reason_of.get(str(change.item.question_id)):
            retired[reason].append(change.item.question_id)
    return replace(diff, retired=dict(retired))


def summary_of(diff: Diff, old: str, new: str) -> dict[str, Any]:
    """What `DiffSerializer` describes. `old` and `new` name the two sides in the notes."""
    ids = diff.ids()
    return {
        **ids,
        "criteria": list(diff.changed_criteria()),
        "retired": diff.retired,
        "header": diff.header,
        "notes": release_notes(old, new, {**ids, **diff.retired}, diff.header),
    }


class DiffSerializer(serializers.Serializer[Any]):
    """Lists of question ids. An item is under wording or formatting, never both."""

    added = serializers.ListField()
    removed = serializers.ListField()
    wording = serializers.ListField()
    formatting = serializers.ListField()
    evidence = serializers.ListField()
    category = serializers.ListField()
    split = serializers.ListField()
    rescore = serializers.ListField(help_text="The items that need scoring again.")
    criteria = serializers.ListField(
        help_text="For each item whose criteria differ: those added, removed and reweighted."
    )
    retired = serializers.DictField(
        child=serializers.ListField(), help_text="Of the removed, by reason."
    )
    header = serializers.ListField(help_text="Which of taxonomy and rubric have changed.")
    notes = serializers.CharField(help_text="Release notes, in Markdown.")


class ReleaseDiff(ApiView):
    serializer_class = DiffSerializer

    def get(self, request: Request, slug: str, version: str, new: str) -> Response:
        """What changed from one version to another."""
        diff = diff_releases(find_release(self.project, version), find_release(self.project, new))
        return self.answer(summary_of(diff, version, new))
