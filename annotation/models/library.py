from django.db import models

from benchwright.models import Project


class Document(models.Model):
    """One of a project's own sources, redacted. Replacing it keeps only the new text."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="documents", db_index=False)
    name = models.CharField(max_length=200, help_text="Its file's name, or its row's title.")
    version = models.PositiveIntegerField(default=1)
    text = models.TextField()
    characters = models.PositiveIntegerField()
    redacted = models.JSONField(default=list, help_text="The kinds of data that were replaced.")
    embedded_with = models.CharField(max_length=500, blank=True, help_text="Empty until it is.")
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="document_named_once")
        ]


class Passage(models.Model):
    document = models.ForeignKey(Document, models.CASCADE, related_name="passages")
    text = models.TextField()
    terms = models.BinaryField(help_text="The hashes of its words, and of its document's name's.")
    vector = models.BinaryField(default=b"")

    class Meta:
        ordering = ["id"]
