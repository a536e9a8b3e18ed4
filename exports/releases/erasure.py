"""What erasing a query does to sets, releases and errata."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor, audit
from benchwright.database.bulk import among
from benchwright.items.content import TEXT_FIELDS, empty_values
from benchwright.models import Project
from benchwright.text import map_strings
from curation.erasure.erasers import Eraser
from curation.erasure.quotes import Place, Quote, Reach
from curation.models import Revision
from exports.models import Erratum, Publishing, QuestionSet, Release, ReleaseItem, SetEvent
from exports.releases.storing import discard, unfinished


class ReleaseEraser(Eraser):
    places = (
        Place(
            "erratum",
            _("Erratum"),
            Erratum,
            ("text",),
            Reach.ALL,
            "item__release__project",
            "item__query",
        ),
        Place("set_review", _("Review of a set"), SetEvent, ("text",), Reach.ALL, "set__project"),
        Place(
            "release",
            _("Data card"),
            Release,
            ("withdrawn_because", "record"),
            Reach.ALL,
            "project",
        ),
        Place("publishing", _("Description"), Publishing, ("description",), Reach.ALL, "project"),
    )

    def owned(self, project: Project, ids: list[int]) -> dict[str, QuerySet[Any]]:
        return {"errata": Erratum.objects.filter(item__query__in=among(ids))}

    def versions(self, ids: list[int], before: Sequence[Revision]) -> list[str]:
        quoting = Q(revision__in=among([revision.pk for revision in before]))
        rows = ReleaseItem.objects.filter(Q(query__in=among(ids)) | quoting)
        return list(rows.order_by().values_list("release__version", flat=True).distinct())

    def erase(self, actor: Actor, project: Project, ids: list[int]) -> None:
        discard(unfinished(project))
        QuestionSet.queries.through.objects.filter(query__in=among(ids)).delete()
        rows = ReleaseItem.objects.filter(query__in=among(ids))
        for row in rows:
            _rewrite(row, **empty_values(TEXT_FIELDS), metadata={}, null_evidence=False)
        Erratum.objects.filter(item__in=rows).update(text="")
        _withdraw(actor, rows)

    def follow(self, actor: Actor, before: Sequence[Revision]) -> None:
        rows = ReleaseItem.objects.filter(revision__in=among([each.pk for each in before]))
        for row in rows.select_related("revision"):
            _rewrite(row, **row.revision.content.values(TEXT_FIELDS))
        _withdraw(actor, rows)

    def versions_with_metadata(self, quotes: Sequence[Quote]) -> list[str]:
        return [row.release.version for row, _metadata in _without_quotes(quotes)]

    def follow_metadata(self, actor: Actor, quotes: Sequence[Quote]) -> None:
        for row, metadata in _without_quotes(quotes):
            _rewrite(row, metadata=metadata)
            _withdraw(actor, ReleaseItem.objects.filter(pk=row.pk))


def _without_quotes(quotes: Sequence[Quote]) -> Iterator[tuple[ReleaseItem, dict[str, Any]]]:
    """The items whose released metadata has the words, and that metadata without them."""
    for quote in quotes:
        for row in ReleaseItem.objects.filter(query=quote.id):
            metadata = map_strings(quote.remover.remove, row.item.metadata)
            if metadata != row.item.metadata:
                yield row, metadata


def _rewrite(row: ReleaseItem, **fields: Any) -> None:
    row.content = replace(row.item, **fields).as_json()
    row.save(update_fields=["content"])


def _withdraw(actor: Actor, rows: QuerySet[ReleaseItem]) -> None:
    """A release that held the words keeps its hash, and refuses export."""
    releases = Release.objects.filter(pk__in=rows.values("release"))
    releases.update(erased=True)
    for release in releases.filter(withdrawn_at=None):
        release.withdrawn_at = timezone.now()
        release.save(update_fields=["withdrawn_at"])
        audit(actor, release.project, "release.withdraw", release=release.pk)
