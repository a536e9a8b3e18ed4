from django.db import models
from django.utils.translation import gettext_lazy as _

from benchwright.models import Project, User
from curation.models import Query, Revision, Stage


class ControlState(models.TextChoices):
    PROPOSED = "proposed", _("Proposed")
    APPROVED = "approved", _("In use")
    RETIRED = "retired", _("Retired")


class ControlQuerySet(models.QuerySet["Control"]):
    def sound(self) -> "ControlQuerySet":
        """Those whose truth still stands. All but a marked flaw rest on a verified item."""
        is_current = models.Q(query__revision=models.F("revision"))
        is_kept = models.Q(query__dropped="")
        on_verified = is_current & is_kept & models.Q(query__stage=Stage.VERIFIED)
        marked_flaw = models.Q(flawed=True, planted="")
        return self.filter(~marked_flaw & on_verified | marked_flaw & ~(is_current & is_kept))

    def in_use(self) -> "ControlQuerySet":
        return self.sound().filter(state=ControlState.APPROVED)


class Control(models.Model):
    """A reference that is known to be right or flawed. It is no query, so no set can hold it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="controls")
    query = models.ForeignKey(Query, models.CASCADE, related_name="+")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    flawed = models.BooleanField()
    planted = models.TextField(blank=True, help_text="Shown in place of the revision's reference.")
    note = models.TextField(blank=True, help_text="What is wrong. A newcomer is shown it.")
    state = models.CharField(max_length=16, choices=ControlState)
    approved_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    objects = ControlQuerySet.as_manager()

    class Meta:
        ordering = ["id"]

    @property
    def content(self) -> Revision:
        return self.revision.with_values(reference=self.planted or self.revision.reference)
