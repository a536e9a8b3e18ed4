from django.db import models
from django.utils.translation import gettext as _

from benchwright.models import Project


class Policy(models.Model):
    """How a project's references are written and checked. One without this row has the defaults."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    guidelines = models.TextField(blank=True, help_text="Markdown.")
    verifiers = models.PositiveSmallIntegerField(default=1)
    answer_first = models.BooleanField(
        default=False, help_text="Verifiers answer before they see the reference."
    )
    second_verifier = models.FloatField(
        default=0, help_text="The most doubtful share, which gets a second verifier."
    )
    controls = models.FloatField(
        default=0, help_text="The share of verify tasks that are controls."
    )
    entry_controls = models.PositiveSmallIntegerField(
        default=0, help_text="How many in a row a newcomer must get right."
    )
    needs_evidence = models.JSONField(default=list, help_text="Categories or subcategories.")
    needs_criteria = models.JSONField(default=list, help_text="Categories or subcategories.")
    shown_metadata = models.JSONField(default=list, help_text="Keys that a task shows.")
    blocking = models.JSONField(default=list, help_text="Checks to mend or dismiss first.")
    model = models.CharField(max_length=255, blank=True, help_text="It reads each claim.")
    fetch = models.BooleanField(default=False, help_text="Fetch the evidence's pages.")
    private_hosts = models.JSONField(
        default=list, help_text="Names, addresses or networks that may be fetched though private."
    )

    @classmethod
    def of(cls, project: Project) -> "Policy":
        try:
            return cls.objects.get(project=project)
        except cls.DoesNotExist:
            return cls(project=project)

    @property
    def shown_guidelines(self) -> str:
        """Nobody is tested without being told so."""
        if not (self.controls or self.entry_controls):
            return self.guidelines
        notice = _(
            "Some references that you verify are known to be right or flawed. They look like any "
            "other, and curators see how each person does on them."
        )
        return "\n\n".join(filter(None, [self.guidelines, notice]))
