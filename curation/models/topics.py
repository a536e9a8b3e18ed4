from django.db import models

from benchwright.models import Project
from curation.models.queries import Query


class Topic(models.Model):
    """A cluster of queries. Each run replaces a project's topics."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="topics")
    ready = models.BooleanField(default=False, help_text="False while a job is filling it.")
    keywords = models.JSONField(default=list)
    x = models.FloatField(help_text="Its place on the map, from 0 to 1.")
    y = models.FloatField()

    class Meta:
        ordering = ["id"]

    @property
    def name(self) -> str:
        return " · ".join(self.keywords[:3]) or f"#{self.pk}"


class Placing(models.Model):
    """A query's place in a topic."""

    topic = models.ForeignKey(Topic, models.CASCADE, related_name="placings")
    query = models.ForeignKey(Query, models.CASCADE, related_name="placings")
    closeness = models.FloatField(help_text="The cosine to the topic's centre.")

    class Meta:
        ordering = ["-closeness", "id"]
