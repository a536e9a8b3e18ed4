from django.db import models

from benchwright.models import Project


class Category(models.Model):
    """An entry of a project's taxonomy; one with a parent is a subcategory.

    Revisions hold names, not keys: a file may bring labels that the taxonomy lacks.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="categories")
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="subcategories")
    name = models.CharField(max_length=200)
    label = models.CharField(
        max_length=200, blank=True, help_text="The name in the other language."
    )
    group = models.CharField(max_length=200, blank=True)
    description = models.TextField(blank=True)
    examples = models.JSONField(default=list)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["parent", "name"], name="unique_subcategory"),
            models.UniqueConstraint(
                fields=["project", "name"], condition=models.Q(parent=None), name="unique_category"
            ),
        ]


class LabelMapping(models.Model):
    """The category for a log's label. It holds names, so that it outlasts a reloaded taxonomy."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="label_mappings")
    label = models.CharField(max_length=200)
    category = models.CharField(max_length=200, blank=True, help_text="Empty to clear the label.")
    subcategory = models.CharField(max_length=200, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "label"], name="mapped_once")]

    @property
    def mark(self) -> str:
        """The `started_from` of the revisions that it makes."""
        return f"mapping:{self.pk}"
