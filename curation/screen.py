"""The `screen` stage: a model says whether each query belongs in a benchmark."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from benchwright.access import Actor
from benchwright.api.views import ListView
from benchwright.items.content import WORDING_FIELDS
from benchwright.items.messages import Messages
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind, Queue
from benchwright.judging import suitability
from benchwright.model_settings.actions import find_model
from benchwright.models import Project
from benchwright.notices import Notice
from benchwright.stages.base import Page
from benchwright.stages.options import Choices
from benchwright.ui.navigation import Section, Tab
from benchwright.ui.pages import paginate
from curation.inference.calls import Reader
from curation.inference.one_model import OneModelJob
from curation.inference.prompts import language_of, render_question
from curation.inference.requests import ModelRequest
from curation.inference.runner import PHASES
from curation.inference.spending import Estimate
from curation.inference.stage import InferenceStage, OneModelOptions, require_budget
from curation.models import Drop, Prompt, Purpose, Query, Reason, Screening
from curation.models.answers import FAULTS
from curation.models.queries import PASSED_OVER, QueryQuerySet
from curation.privacy.suspects import ADDRESS, NAME
from curation.queries.drops import apply_drops, undo_drops


class ScreenJob(OneModelJob):
    purpose = Purpose.SCREEN
    outcomes = ("kept", "dropped")

    def candidates(self) -> QueryQuerySet:
        """The kept queries, those that `difficulty` may take back, and earlier unsuitable ones."""
        states = Q(dropped__in=["", *PASSED_OVER, Reason.UNSUITABLE])
        return self.project.queries.all().filter(states, touched=False)

    def work(self, lease: Lease) -> dict[str, Any]:
        prompts = (self._prompts[f"screen.{language}"] for language in ("zh", "en"))
        if not all('"names"' in prompt.text for prompt in prompts):
            lease.warn(
                Notice(
                    "This project's screening prompts do not ask for names and addresses, so none "
                    "is flagged. Reset the prompts to get that; screening is then billed again."
                )
            )
        return super().work(lease)

    def request_for(self, query: Query, prompt: Prompt) -> ModelRequest:
        content = query.current.content
        language = language_of(query)
        text = render_question(prompt, query, suitability.defuse(content.in_context(language)))
        reminder = suitability.REMINDERS[language]
        messages = Messages.from_user(text)
        if content.history:
            messages = messages.with_paragraph(suitability.WITH_HISTORY[language])
        return ModelRequest(
            self.purpose, query, messages, read=Reader("opinion"), reminder=reminder
        )

    def apply(self, query: Query, reply: str) -> str:
        opinion = suitability.parse_opinion(reply)
        fields = {"revision": query.current, "model": self.model.name, **vars(opinion)}
        Screening.objects.update_or_create(query=query, defaults=fields)
        _flag_people(query, reply)
        faults = set(opinion.faults) - set(self.options["ignore"])
        overruled = query.drops.filter(reason=Reason.UNSUITABLE, overruled=True)
        unfit = bool(faults) and not overruled.exists()
        if unfit != (query.dropped == Reason.UNSUITABLE):
            if query.dropped:
                undo_drops([query.pk])
            if unfit:
                apply_drops([Drop(query=query, reason=Reason.UNSUITABLE, note=opinion.reason)])
        return "dropped" if unfit else "kept"


def _flag_people(query: Query, reply: str) -> None:
    """Flag the names and addresses that the model lists, if the query really has those words."""
    texts = list(query.current.content.texts(WORDING_FIELDS))
    for check, key in ((NAME, "names"), (ADDRESS, "addresses")):
        for words in suitability.listed_in(reply, key):
            if len(words) > 1 and any(words in text for text in texts):
                flags = query.findings.filter(name=check, words=words)
                if not flags.exists():
                    query.findings.create(
                        project=query.project, revision=query.current, name=check, words=words
                    )


KIND = JobKind(
    "screen",
    _("Screen"),
    lambda lease: ScreenJob(lease.project, lease.options).work(lease),
    summary=_("Kept %(kept)d, dropped as unsuitable %(dropped)d, no usable reply %(failed)d."),
    phases={**PHASES, "applying": _("Reading the replies")},
    queue=Queue.MODELS,
)


@dataclass(frozen=True, kw_only=True)
class ScreenOptions(OneModelOptions):
    ignore: Annotated[
        Sequence[str],
        Choices(
            _("Note these, but drop nothing for them"),
            help="criteria to note, but drop nothing for",
            choices=list(FAULTS.items()),
            remembered=True,
            rare=True,
        ),
    ] = ()


class ScreenStage(InferenceStage[ScreenOptions]):
    job = KIND
    help = "Have a model say which queries are unfit for a benchmark, and drop them."
    options_class = ScreenOptions
    api_path = "screen/"
    page = Page("screen/", "screen", "curation/screen.html")
    tab = Tab(50, Section.CLEAN_UP, _("Screen"), "screen")

    def check(self, project: Project, options: ScreenOptions) -> None:
        require_budget(options.budget, [find_model(options.model)])

    def job_options(self, project: Project, options: ScreenOptions) -> dict[str, Any]:
        return {**super().job_options(project, options), "ignore": sorted(options.ignore)}

    def preview(self, project: Project, options: ScreenOptions) -> Estimate:
        return ScreenJob(project, self.job_options(project, options)).estimate()

    def page_context(self, request: HttpRequest, actor: Actor, project: Project) -> dict[str, Any]:
        screened = Screening.objects.filter(query__project=project).current()
        unscreened = project.queries.kept().filter(touched=False)
        unscreened = unscreened.exclude(pk__in=screened.values("query"))
        faulty = screened.exclude(faults=[])
        counts = Counter(
            name for faults in faulty.values_list("faults", flat=True) for name in faults
        )
        chosen = request.GET.get("fault")
        if chosen in FAULTS:
            faulty = faulty.filter(faults__icontains=f'"{chosen}"')
        return {
            "screened": screened.count(),
            "unscreened": unscreened.exists(),
            "faults": [(name, label, counts[name]) for name, label in FAULTS.items()],
            "page": paginate(request, faulty.select_related("query", "revision")),
        }


class ScreeningSerializer(serializers.ModelSerializer[Screening]):
    class Meta:
        model = Screening
        fields = ["query", "model", "faults", "reason"]


class Screenings(ListView):
    """What the model said of each query."""

    serializer_class = ScreeningSerializer
    queryset = Screening.objects.none()

    def rows(self) -> QuerySet[Screening]:
        return Screening.objects.filter(query__project=self.project).current()
