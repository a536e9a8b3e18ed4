from django.db import models
from django.utils.translation import gettext_lazy as _

from benchwright.judging import builtin
from benchwright.models import Job, Project, User
from evaluation.models.runs import Run
from exports.models import Release


class SubmissionRules(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    judge = models.CharField(_("Judge"), max_length=200, default=builtin.NAME)
    daily_limit = models.PositiveIntegerField(
        _("Submissions per person in 24 hours"), default=5, help_text=_("0 closes submissions.")
    )
    budget = models.FloatField(
        _("Budget of one submission"),
        null=True,
        blank=True,
        help_text=_("In the currency of the models' prices."),
    )
    hide_references = models.BooleanField(
        _("Hide references, and the judge's reasons, from those who submit"), default=True
    )

    @classmethod
    def of(cls, project: Project) -> "SubmissionRules":
        return cls.objects.filter(project=project).first() or cls(project=project)


class Submission(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="submissions")
    release = models.ForeignKey(Release, models.PROTECT, related_name="submissions")
    model = models.CharField(max_length=200)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    answers = models.JSONField(help_text="The id of each answer, by that of its item's query.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="submissions")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
