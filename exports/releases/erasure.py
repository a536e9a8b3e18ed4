"""What erasing a query does to sets, releases and errata."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor, audit
from benchwright.database.bulk import among
from benchwright.items.content import TEXT_FIELDS, empty_values
from benchwright.models import Project
from curation.erasure.erasers import Eraser
from curation.erasure.quotes import Place, Reach
from curation.models import Revision
from exports.models import Erratum, Publishing, QuestionSet, Release, ReleaseItem, SetEvent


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
