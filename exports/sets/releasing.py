"""Releasing a set, and keeping the facts of its data card as the record then shows them."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean, median
from typing import Any

from django.db import transaction
from django.db.models import Count, F, Q, QuerySet

from annotation.models import Review
from benchwright.access import Actor, audit, require
from benchwright.models import Role
from curation.funnel import funnel_of
from curation.models import DifficultyRun, Origin, Revision, Source, Stage
from curation.privacy.rules import cleaner_of
from exports.diff.api import diff_releases
from exports.errata.actions import mended_in
from exports.formats.item import DEV, PRIVATE, SPLITS
from exports.models import Publishing, QuestionSet, Release, ReleaseItem
from exports.releases.lineage import last_release
from exports.releases.storing import require_new_version, store_release
from exports.sets.actions import SPLIT_OPTIONS
from exports.sets.approval import ApprovalStatus
from exports.sets.contents import items_to_release
from exports.sets.reviewing import require_approved

_LISTED = 50


@transaction.atomic
def cut_release(actor: Actor, question_set: QuestionSet, version: str) -> Release:
    project = question_set.project
    require(actor, project, Role.CURATOR)
    require_new_version(project, version)
    question_set.refresh_from_db()
    require_approved(standing := ApprovalStatus(question_set))
    release = store_release(actor, project, version, items_to_release(question_set), question_set)
    keep_record(release, standing)
    audit(
        actor, project, "release.cut", release=release.pk, set=question_set.pk, items=release.size
    )
    return release


def keep_record(
    release: Release, standing: ApprovalStatus | None = None, files: Sequence[Source] = ()
) -> None:
    """`standing` is its set's. An adopted release has none, but has its `files`."""
    project = release.project
    items = release.items.order_by()
    publishing = Publishing.of(project)
    statistics = _statistics(release)
    funnel = funnel_of(project)
    clean = cleaner_of(project)
    shares = {name: statistics["splits"][name] / release.size for name in (DEV, PRIVATE)} | {
        "seed": 0
    }
    sources = [(file.name, file.read) for file in files] or _first_sources(items)
    release.record = {
        **{
            name: getattr(publishing, name) for name in ("description", "licence", "creator", "url")
        },
        "name": project.name,
        "canary": str(publishing.canary),
        "version": release.version,
        "date": release.created_at.date().isoformat(),
        "sha256": release.sha256,
        "items": release.size,
        "adopted": standing is None,
        **statistics,
        "shares": {name: getattr(standing.set, name) for name in SPLIT_OPTIONS}
        if standing
        else shares,
        "sources": [{"name": clean(name), "items": count} for name, count in sources],
        "funnel": {
            **{
                name: getattr(funnel, name)
                for name in ("read", "known", "rejected", "added", "kept", "verified")
            },
            "dropped": {why: count for why, count in funnel.dropped_by_reason.items() if count},
        },
        "languages": _count(items, "query__language"),
        "questions": _questions(items),
        "references": _references(items),
        "panels": _panels(items),
        "approvals": len(standing.approvals) if standing else 0,
        "checklist": [
            {
                "name": e.name,
                "count": len(e.found),
                "reason": clean(e.waiver.text) if e.waiver else "",
            }
            for e in (standing.checklist if standing else [])
            if e.subjects
        ],
        "people": _people(items, standing) if publishing.name_people else [],
        "changes": _changes(release),
    }
    release.save(update_fields=["record"])


def _first_sources(items: QuerySet[ReleaseItem]) -> list[tuple[str, int]]:
    counts = _count(items.exclude(query__source_file=None), "query__source_file")
    return [
        (file.name, counts[file.pk]) for file in Source.objects.filter(pk__in=counts).order_by("pk")
    ]


def _count(items: QuerySet[ReleaseItem], column: str) -> dict[Any, int]:
    return dict(items.order_by(column).values_list(column).annotate(Count("pk")))


def _statistics(release: Release) -> dict[str, Any]:
    categories = Counter[str]()
    splits = Counter[str]()
    cited = 0
    questions = []
    references = []
    kinds = Counter[str]()
    for item in release.all_items():
        categories[item.category] += 1
        splits[item.split] += 1
        kinds[item.kind] += 1
        cited += bool(item.evidences)
        questions.append(len(item.question))
        references += [len(item.reference)] if item.reference else []
    return {
        "categories": dict(categories),
        "splits": {name: splits[name] for name in SPLITS},
        "kinds": dict(kinds),
        "with_evidence": cited,
        "median_characters": [round(median(each or [0])) for each in (questions, references)],
    }


def _questions(items: QuerySet[ReleaseItem]) -> dict[str, int]:
    written = items.filter(query__written=True).count()
    adopted = items.filter(query__source_file__job__stage="adopt").count()
    return {"real": items.count() - written - adopted, "written": written, "adopted": adopted}


def _references(items: QuerySet[ReleaseItem]) -> dict[str, int]:
    from_a_model = Revision.objects.filter(
        Q(started_from="draft") | Q(started_from__startswith="model:"),
        query__in=items.values("query"),
    )
    by_people = Q(revision__reference_origin=Origin.PERSON)
    begun = Q(query__in=from_a_model.values("query"))
    verified = Q(query__stage=Stage.VERIFIED, query__revision=F("revision"))
    kinds = {
        "file": Q(revision__reference_origin=Origin.FILE),
        "people": by_people & ~begun,
        "people_from_model": by_people & begun & Q(revision__verbatim=False),
        "model": Q(revision__reference_origin=Origin.MODEL)
        | by_people & begun & Q(revision__verbatim=True),
        "none": Q(revision__reference_origin=""),
        "verified": verified,
    }
    return items.aggregate(**{name: Count("pk", filter=test) for name, test in kinds.items()})


def _panels(items: QuerySet[ReleaseItem]) -> list[dict[str, Any]]:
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


def _people(items: QuerySet[ReleaseItem], standing: ApprovalStatus | None) -> list[str]:
    revisions = Revision.objects.filter(query__in=items.values("query")).order_by()
    reviews = Review.objects.filter(revision__in=revisions).order_by()
    names = {
        *revisions.exclude(author=None).values_list("author__username", flat=True).distinct(),
        *reviews.values_list("reviewer__username", flat=True).distinct(),
        *(event.user.username for event in (standing.approvals if standing else [])),
    }
    return sorted(names)


def _changes(release: Release) -> dict[str, Any] | None:
    if previous := last_release(release.project, before=release):
        ids = diff_releases(previous, release).ids() | {"errata": mended_in(release)}
        kinds = {kind: {"count": len(own), "ids": own[:_LISTED]} for kind, own in ids.items()}
        return {"since": previous.version, "kinds": kinds}
    return None
