"""What erasing a query does to runs. Their scores stay."""

from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor
from benchwright.database.bulk import among
from benchwright.models import Project
from benchwright.models.notices import notices_in
from benchwright.notices import Notice
from curation.erasure.erasers import Eraser
from curation.erasure.quotes import Place, Reach
from evaluation.models import Result


class RunEraser(Eraser):
    places = (
        Place(
            "result",
            _("Result"),
            Result,
            ("obstacle",),
            Reach.NONE,
            "item__release__project",
            "item__query",
        ),
    )

    def erase(self, actor: Actor, project: Project, ids: list[int]) -> None:
        # The reason may quote the model's answer, or a provider's echo of the question.
        results = Result.objects.filter(item__query__in=among(ids)).exclude(obstacle="")
        erased = Notice("the question was erased")
        results.update(obstacle=erased, notices=notices_in(erased))
