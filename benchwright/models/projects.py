from django.db import models
from django.utils.translation import gettext_lazy as _

from benchwright.models.accounts import User


class Project(models.Model):
    slug = models.SlugField(max_length=64, unique=True, allow_unicode=True)
    name = models.CharField(max_length=200)
    taxonomy_edits = models.PositiveIntegerField(
        default=0, help_text="So that taking an edit back does not revive an approval."
    )
    keeps_own_labels = models.BooleanField(
        default=False, help_text="Its curator has chosen to do without a taxonomy."
    )
    archived_at = models.DateTimeField(null=True)
    keeps_alignbench_settings = models.BooleanField(
        default=False, help_text="Made by 0.1.0, which used them with every taxonomy."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.slug


class Role(models.TextChoices):
    VIEWER = "viewer", _("Viewer")
    ANNOTATOR = "annotator", _("Annotator")
    CURATOR = "curator", _("Curator")

    def includes(self, other: "Role") -> bool:
        """Each role may do all that those before it may."""
        return Role.values.index(self) >= Role.values.index(other)


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=16, choices=Role)
    areas = models.JSONField(default=list, help_text="Categories or subcategories. Empty for all.")
    languages = models.JSONField(default=list, help_text="Empty for all.")

    class Meta:
        ordering = ["user__username"]
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_each")]
