"""Releasing a set, and recording the facts of the release's data card."""

from collections import Counter
from collections.abc import Callable, Sequence
from statistics import fmean, median
from typing import Any

from django.db import transaction
from django.db.models import Count, F, Q, QuerySet
from django.utils.translation import gettext as _

from annotation.models import Review
from benchwright.access import Actor, audit, require
from benchwright.database.locks import lock_curating
from benchwright.errors import Conflict, Refused
from benchwright.models import Project, Role
from curation.difficulty.bases import bases_of
from curation.funnel import funnel_of
from curation.models import DifficultyRun, Origin, Revision, Source, Stage
from curation.privacy.rules import cleaner_of
from exports.diff.api import diff_releases
from exports.errata.actions import mended_in
from exports.formats.item import DEV, PRIVATE, SPLITS
from exports.models import Publishing, QuestionSet, Release, ReleaseItem
from exports.releases.card_record import (
    CardRecord,
    ChangedItems,
    Changes,
    ChecklistFacts,
    FunnelCounts,
    ItemStatistics,
    PanelFacts,
    SourceCount,
)
from exports.releases.lineage import last_release
from exports.releases.storing import (
    begin_release,
    discard,
    discard_overtaken,
    publish,
    store_items,
    unfinished,
)
from exports.sets.actions import SPLIT_OPTIONS, find_set
from exports.sets.approval import ApprovalStatus
from exports.sets.contents import items_to_release
from exports.sets.provenance import care_facts
from exports.sets.reviewing import require_approved

_MAX_LISTED_IDS = 50


def cut_release(actor: Actor, question_set: QuestionSet, version: str) -> Release:
    project = question_set.project
    require(actor, project, Role.CURATOR)
    release = begin_release(actor, project, version, question_set)
    try:
        _build(actor, release, question_set)
    except Refused:
        discard(unfinished(project).filter(pk=release.pk))
        raise
    discard_overtaken(project)
    return release


def _build(actor: Actor, release: Release, question_set: QuestionSet) -> None:
    before = _approved_status(question_set)
    store_items(release, items_to_release(question_set))
    if release.size:
        add_card_record(release, before)
    with transaction.atomic():
        # Annotators go on. What they write from here on comes after this release.
        lock_curating(release.project)
        # Revisions are only added, so an equal hash shows that nothing changed in between.
        if _approved_status(question_set).content_hash != before.content_hash:
            raise Conflict(_("The set has changed since you opened it; look at it again."))
        publish(release)
        facts = {"release": release.pk, "set": question_set.pk, "items": release.size}
        audit(actor, release.project, "release.cut", **facts)


def _approved_status(question_set: QuestionSet) -> ApprovalStatus:
    status = ApprovalStatus(find_set(question_set.project, question_set.name))
    require_approved(status)
    return status


def add_card_record(
    release: Release, status: ApprovalStatus | None = None, files: Sequence[Source] = ()
) -> None:
    """`status` is that of the release's set. An adopted release has no set, but has `files`."""
    project = release.project
    items = release.items.order_by()
    publishing = Publishing.of(project)
    statistics = _statistics(release)
    clean = cleaner_of(project)
    if status:
        shares = {name: getattr(status.set, name) for name in SPLIT_OPTIONS}
    else:
        shares = {name: statistics["splits"][name] / release.size for name in (DEV, PRIVATE)}
        shares["seed"] = 0
    sources = [(file.name, file.read) for file in files] or _source_counts(items)
    origins = _reference_origins(items)
    record: CardRecord = {
        "description": publishing.description,
        "licence": publishing.licence,
        "creator": publishing.creator,
        "url": publishing.url,
        "name": project.name,
        "canary": str(publishing.canary),
        "version": release.version,
        "date": release.created_at.date().isoformat(),
        "sha256": release.sha256,
        "items": release.size,
        "adopted": status is None,
        **statistics,  # type: ignore[typeddict-item]
        "shares": shares,
        "sources": [SourceCount(name=clean(name), items=count) for name, count in sources],
        "funnel": _funnel(project),
        "languages": _count(items, "query__language"),
        "questions": _question_origins(items),
        "references": items.aggregate(
            **{name: Count("pk", filter=test) for name, test in origins.items()}
        ),
        "care": care_facts(project, items, origins["people"]),
        "panels": _panels(items),
        "bases": [
            {"basis": each.basis, "by_builtin": each.by_builtin, "queries": each.queries}
            for each in bases_of(project.queries.filter(pk__in=items.values("query")))
        ],
        "approvals": len(status.approvals) if status else 0,
        "checklist": _checklist(status, clean) if status else [],
        "people": _people(items, status) if publishing.name_people else [],
        "changes": _changes(release),
    }
    if publishing.card_language != "en":
        record["card_language"] = publishing.card_language
    release.record = record


def _funnel(project: Project) -> FunnelCounts:
    funnel = funnel_of(project)
    return {
        "read": funnel.read,
        "known": funnel.known,
        "rejected": funnel.rejected,
        "added": funnel.added,
        "kept": funnel.kept,
        "verified": funnel.verified,
        "dropped": {reason: count for reason, count in funnel.dropped_by_reason.items() if count},
    }


def _checklist(status: ApprovalStatus, clean: Callable[[str], str]) -> list[ChecklistFacts]:
    return [
        ChecklistFacts(
            name=entry.name,
            count=len(entry.found),
            reason=clean(entry.waiver.text) if entry.waiver else "",
        )
        for entry in status.checklist
        if entry.subjects
    ]


def _source_counts(items: QuerySet[ReleaseItem]) -> list[tuple[str, int]]:
    """The name of each file that the items' queries were first read from, and its count."""
    counts = _count(items.exclude(query__source_file=None), "query__source_file")
    by_name = Counter[str]()
    for file in Source.objects.filter(pk__in=counts).order_by("pk"):
        by_name[file.name] += counts[file.pk]
    return list(by_name.items())


def _count(items: QuerySet[ReleaseItem], column: str) -> dict[Any, int]:
    return dict(items.order_by(column).values_list(column).annotate(Count("pk")))


def _statistics(release: Release) -> ItemStatistics:
    categories = Counter[str]()
    splits = Counter[str]()
    with_evidence = 0
    with_history = 0
    with_criteria = 0
    question_lengths = []
    reference_lengths = []
    kinds = Counter[str]()
    metadata = set[str]()
    for item in release.all_items():
        categories[item.category] += 1
        splits[item.split] += 1
        kinds[item.kind] += 1
        with_evidence += bool(item.evidences)
        with_history += bool(item.history)
        metadata.update(item.metadata)
        with_criteria += bool(item.criteria)
        question_lengths.append(len(item.question))
        if item.reference:
            reference_lengths.append(len(item.reference))
    statistics: ItemStatistics = {
        "categories": dict(categories),
        "splits": {name: splits[name] for name in SPLITS},
        "kinds": dict(kinds),
        "with_evidence": with_evidence,
        "median_characters": [
            round(median(each or [0])) for each in (question_lengths, reference_lengths)
        ],
    }
    if with_history:
        statistics["with_history"] = with_history
    if with_criteria:
        statistics["with_criteria"] = with_criteria
    if metadata:
        statistics["metadata"] = sorted(metadata)
    return statistics


def _question_origins(items: QuerySet[ReleaseItem]) -> dict[str, int]:
    written = items.filter(query__written=True).count()
    adopted = items.filter(query__source_file__job__stage="adopt").count()
    return {"real": items.count() - written - adopted, "written": written, "adopted": adopted}


def _reference_origins(items: QuerySet[ReleaseItem]) -> dict[str, Q]:
    from_a_model = Revision.objects.filter(
        Q(started_from="draft") | Q(started_from__startswith="model:"),
        query__in=items.values("query"),
    )
    by_people = Q(revision__reference_origin=Origin.PERSON)
    began_as_draft = Q(query__in=from_a_model.values("query"))
    verified = Q(query__stage=Stage.VERIFIED, query__revision=F("revision"))
    return {
        "file": Q(revision__reference_origin=Origin.FILE),
        "people": by_people & ~began_as_draft,
        "people_from_model": by_people & began_as_draft & Q(revision__verbatim=False),
        "model": Q(revision__reference_origin=Origin.MODEL)
        | by_people & began_as_draft & Q(revision__verbatim=True),
        "none": Q(revision__reference_origin=""),
        "verified": verified,
    }


def _panels(items: QuerySet[ReleaseItem]) -> list[PanelFacts]:
    scored = items.exclude(query__difficulty=None).values_list(
        "query__difficulty_run", "query__difficulty"
    )
    runs = DifficultyRun.objects.in_bulk({run for run, _score in scored if run})
    panels: dict[tuple[str, ...], list[float]] = {}
    for run, score in scored:
        if run in runs:
            panels.setdefault((runs[run].judge, *runs[run].panel), []).append(score or 0)
    return [
        {
            "panel": panel,
            "judge": judge,
            "items": len(scores),
            "difficulty": round(fmean(scores), 2),
        }
        for (judge, *panel), scores in sorted(panels.items())
    ]


def _people(items: QuerySet[ReleaseItem], status: ApprovalStatus | None) -> list[str]:
    revisions = Revision.objects.filter(query__in=items.values("query")).order_by()
    reviews = Review.objects.filter(revision__in=revisions).order_by()
    names = {
        *revisions.exclude(author=None).values_list("author__username", flat=True).distinct(),
        *reviews.values_list("reviewer__username", flat=True).distinct(),
    }
    if status:
        names.update(event.user.username for event in status.approvals)
    return sorted(names)


def _changes(release: Release) -> Changes | None:
    previous = last_release(release.project, before=release)
    if previous is None:
        return None
    diff = diff_releases(previous, release)
    ids_by_kind = {**diff.ids(), **diff.retired} | {"errata": mended_in(release)}
    kinds = {
        kind: ChangedItems(count=len(ids), ids=ids[:_MAX_LISTED_IDS])
        for kind, ids in ids_by_kind.items()
    }
    return {"since": previous.version, "kinds": kinds}
