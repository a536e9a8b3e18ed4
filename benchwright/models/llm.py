from django.db import models


class LanguageModel(models.Model):
    """A model that can sit on a panel."""

    name = models.CharField(max_length=200, unique=True)
    local = models.CharField(max_length=500, help_text="A Hugging Face id, or a folder.")
    max_tokens = models.PositiveIntegerField()
    score_cut_off = models.BooleanField(help_text="Whether replies that hit the cap are scored.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]
