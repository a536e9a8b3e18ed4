"""The funnel as steps to show. A step's count is the next step's, plus the rows that stopped."""

from dataclasses import dataclass

from django.urls import reverse
from django.utils.translation import gettext as _

from benchwright.models import Project
from curation.funnel import Funnel
from curation.models import Reason, Stage
from curation.models.queries import NOT_DISTINCT, PASSED_OVER, TURNED_DOWN, UNROUTED


@dataclass(frozen=True)
class Part:
    label: str
    count: int
    url: str


@dataclass(frozen=True)
class Step(Part):
    # The rows that got no further: they are "out", or are "waiting".
    rest: list[Part]
    rest_tone: str = "out"

    @property
    def parts(self) -> list[Part]:
        return [part for part in self.rest if part.count]

    @property
    def onward(self) -> int:
        """The rows that reached the next step."""
        return self.count - sum(part.count for part in self.rest)


def steps_of(project: Project, funnel: Funnel) -> list[Step]:
    files = reverse("ingest", args=[project.slug])

    def list_url(**filters: str) -> str:
        return reverse("queries", args=[project.slug], query=filters)

    def dropped(*reasons: Reason) -> list[Part]:
        counts = funnel.dropped_by_reason
        return [Part(str(each.label), counts[each], list_url(dropped=each)) for each in reasons]

    def at_stages(*stages: Stage) -> list[Part]:
        counts = funnel.kept_by_stage
        return [
            Part(str(each.label), counts[each], list_url(state="kept", stage=each))
            for each in stages
        ]

    unused = [
        Part(_("Already known"), funnel.known, files),
        Part(_("Rejected"), funnel.rejected, files),
    ]
    with_people = at_stages(Stage.WRITE, Stage.VERIFY, Stage.ADJUDICATE, Stage.ADOPTED)
    return [
        Step(_("Read"), funnel.read, files, unused),
        Step(_("Added"), funnel.added, list_url(), dropped(*NOT_DISTINCT)),
        Step(
            _("Distinct"),
            funnel.distinct,
            list_url(state="distinct"),
            dropped(*PASSED_OVER, *TURNED_DOWN),
        ),
        Step(_("Kept"), funnel.kept, list_url(state="kept"), at_stages(*UNROUTED), "waiting"),
        Step(_("Routed"), funnel.routed, list_url(state="routed"), with_people, "waiting"),
        Step(_("Verified"), funnel.verified, list_url(state="kept", stage=Stage.VERIFIED), []),
    ]
