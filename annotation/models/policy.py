from django.db import models

from benchwright.models import Project


class Policy(models.Model):
    """How a project's references are written and checked. One without this row has the defaults."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    guidelines = models.TextField(blank=True, help_text="Markdown.")
    verifiers = models.PositiveSmallIntegerField(default=1)
    answer_first = models.BooleanField(
        default=False, help_text="Verifiers answer before they see the reference."
    )
    needs_evidence = models.JSONField(default=list, help_text="Categories or subcategories.")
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
