from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from benchwright.llm.endpoint import Endpoint
from benchwright.llm.presets import GENERIC, PRESETS
from benchwright.text import digest


def _between(least: float, most: float) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(least), MaxValueValidator(most)]


class LanguageModel(models.Model):
    """A model that can answer, judge, screen or draft. It has a `url`, or else is `local`."""

    name = models.CharField(_("Name"), max_length=200, unique=True)
    local = models.CharField(
        _("Hugging Face id or folder"),
        max_length=500,
        blank=True,
        help_text=_("For example, google/flan-t5-base."),
    )
    preset = models.CharField(
        _("Provider"),
        max_length=32,
        blank=True,
        choices={name: preset.label for name, preset in PRESETS.items()},
    )
    url = models.CharField(
        _("URL"),
        max_length=500,
        blank=True,
        help_text=_("All before /chat/completions. A hosted provider needs none."),
    )
    remote_name = models.CharField(_("Name on the server"), max_length=200, blank=True)
    key_env = models.CharField(
        _("Variable that holds the key"),
        max_length=100,
        blank=True,
        help_text=_("Its name, such as OPENAI_API_KEY; never the key."),
    )
    price_in = models.FloatField(
        _("Price of a million input tokens"), null=True, blank=True, validators=_between(0, 1e6)
    )
    price_out = models.FloatField(
        _("Price of a million output tokens"), null=True, blank=True, validators=_between(0, 1e6)
    )
    max_tokens = models.PositiveIntegerField(
        _("Output cap, in tokens"), validators=_between(1, 1_000_000)
    )
    context = models.PositiveIntegerField(
        _("Longest prompt, in tokens"),
        null=True,
        blank=True,
        validators=_between(1, 100_000_000),
        help_text=_("For a server that shortens prompts without saying so."),
    )
    concurrency = models.PositiveIntegerField(
        _("Calls at once"), default=GENERIC.concurrency, validators=_between(1, 256)
    )
    rate_limit = models.PositiveIntegerField(
        _("Calls a minute"), null=True, blank=True, validators=_between(1, 1_000_000)
    )
    deadline = models.FloatField(
        _("Deadline of a call, in seconds"), default=300, validators=_between(0.1, 3600)
    )
    retries = models.PositiveIntegerField(_("Retries"), default=4, validators=_between(0, 10))
    temperature = models.FloatField(_("Temperature"), default=0, validators=_between(0, 2))
    stream = models.BooleanField(_("Stream replies"), default=False)
    score_cut_off = models.BooleanField(_("Score answers that were cut off"))
    extra_body = models.JSONField(
        _("More fields for each request"),
        default=dict,
        blank=True,
        help_text=_("A JSON object. A null leaves a field out."),
    )
    system_prompt = models.TextField(
        _("System prompt"),
        blank=True,
        help_text=_("Sent before each question that it answers, and not when it judges."),
    )
    judge_prompt = models.TextField(
        _("Its own prompt as a judge"),
        blank=True,
        help_text=_("For a dedicated judge. Others use the project's prompts."),
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]

    def identity(self, temperature: float | None = None) -> str:
        """A hash of the settings that affect a complete reply, so not of the output cap."""
        temperature = float(self.temperature if temperature is None else temperature)
        if self.local:
            return digest(self.local, temperature) if temperature else digest(self.local)
        return digest(self.url, self.remote_name, temperature, self.extra_body)

    @property
    def endpoint(self) -> Endpoint:
        names = Endpoint.__dataclass_fields__.keys() - {"preset"}
        preset = PRESETS.get(self.preset, GENERIC)
        return Endpoint(preset=preset, **{name: getattr(self, name) for name in names})

    def is_same_as(self, other: "LanguageModel") -> bool:
        """Whether the two are one model, perhaps under two names or on two servers."""
        return (self.local or self.remote_name) == (other.local or other.remote_name)

    def cost(self, input_tokens: float, output_tokens: float) -> float | None:
        if self.local:
            return 0
        if self.price_in is None or self.price_out is None:
            return None
        return (input_tokens * self.price_in + output_tokens * self.price_out) / 1e6


class Pace(models.Model):
    """When a model that has a rate limit may next be called, by any process."""

    model = models.CharField(max_length=200, unique=True)
    free_at = models.FloatField(help_text="In seconds since the epoch.")
