"""Those who are evaluated, and the answers that they have given."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _

from benchwright.database.bulk import among
from benchwright.errors import Refused
from benchwright.items.kinds import ITEM_KINDS
from benchwright.llm.replies import Status
from benchwright.models import LanguageModel, Project
from benchwright.text import digest
from curation.difficulty.panel import available_models, require_models
from curation.inference.requests import ModelRequest, attempts_of, is_usable
from curation.models import Answer, Purpose
from curation.models.answers import RECORDED
from evaluation.models import Submission
from evaluation.runs.examples import Examples
from evaluation.runs.prior_results import Place, PriorResults, Recorded
from exports.models import Release, ReleaseItem

# AlignBench's: low where one answer is right, and high for these three and any other category.
_EXACT = {"数学计算", "逻辑推理", "基本任务", "中文理解", "专业能力"}
_LOW = 0.1
_HIGH = 0.7
# For a machine's check: the likeliest reply, or varied ones as pass@k is usually measured.
_GREEDY = 0.0
_VARIED = 0.8

# An item's primary key, and the number of a sample.
Slot = tuple[int, int]


@dataclass(frozen=True)
class EvaluatedModel:
    name: str
    # Both None for a model that is known only from what was recorded.
    model: LanguageModel | None = None
    submission: Submission | None = None
    # None goes by the category.
    temperature: float | None = None
    # How often each item of code is asked.
    samples: int = 1
    examples: Examples = field(default_factory=Examples)
    # Above 0 in a fresh run, which takes no answer of an earlier generation, and no recorded one.
    generation: int = 0

    def slots(self, row: ReleaseItem) -> range:
        return range(self.samples if ITEM_KINDS[row.item.kind].runs_code else 1)

    def ask(self, row: ReleaseItem, sample: int = 0, wording: str | None = None) -> ModelRequest:
        query = row.as_query
        item = row.item
        if item.needs_judge:
            query = query.as_of(query.current.with_values(question=wording or item.question))
            messages = query.current.content.messages()
            usual = _LOW if item.category in _EXACT else _HIGH
        else:
            messages = item.messages(self.examples.before(item))
            usual = _VARIED if len(self.slots(row)) > 1 else _GREEDY
        heat = usual if self.temperature is None else self.temperature
        return ModelRequest(
            Purpose.ANSWER,
            query,
            messages,
            temperature=heat,
            sample=sample,
            generation=self.generation,
        )

    @property
    def call_settings(self) -> dict[str, Any]:
        assert self.model
        return {
            "model": self.model.local or self.model.remote_name,
            "temperature": self.temperature,
            "samples": self.samples,
            "max_tokens": self.model.max_tokens,
            "pin": self.model.identity(0),
        }


def evaluable_models(project: Project) -> list[str]:
    submitted = project.submissions.values_list("model", flat=True)
    return sorted({*available_models(project), *submitted})


def require_evaluable(project: Project, names: Sequence[str]) -> None:
    if not names or len(set(names)) < len(names):
        raise Refused(_("Name at least one model, and each only once."))
    submitted = set(project.submissions.values_list("model", flat=True))
    require_models(project, [name for name in names if name not in submitted])


def callable_models(project: Project, names: Sequence[str]) -> list[str]:
    """Those of the names that can be asked, and are not only recorded or submitted."""
    added = LanguageModel.objects.filter(name__in=names)
    own = added.exclude(name__in=project.submissions.values("model"))
    return list(own.values_list("name", flat=True))


def find_models(
    release: Release, options: Mapping[str, Any], generations: Mapping[str, int]
) -> list[EvaluatedModel]:
    """A name that was submitted stays its submitter's, also if a model is later added under it."""
    added = LanguageModel.objects.in_bulk(options["models"], field_name="name")
    entrants = []
    how = {name: options[name] for name in ("temperature", "samples")}
    how["examples"] = Examples.of(release, options["shots"])
    for name in options["models"]:
        sent = release.project.submissions.filter(model=name)
        if submission := sent.filter(release=release).first() or sent.first():
            entrants.append(EvaluatedModel(name, submission=submission))
        else:
            entrants.append(
                EvaluatedModel(name, added.get(name), generation=generations.get(name, 0), **how)
            )
    return entrants


def answers_of(
    project: Project,
    entrant: EvaluatedModel,
    items: Sequence[ReleaseItem],
    wordings: PriorResults,
    recorded: dict[Place, Recorded],
) -> dict[Slot, Answer]:
    """A complete recorded answer goes before what the model said here, unless that is fresher."""
    if entrant.submission:
        ids = {(row.pk, 0): entrant.submission.answers.get(str(row.query_id)) for row in items}
        return {
            slot: answer
            for slot, answer in _load(ids).items()
            if answer.prompt_hash in map(digest, wordings.own[slot[0]])
        }
    found: dict[Slot, Answer] = {}
    if not entrant.generation:
        own = (row.pk for row in items if (entrant.name, row.pk) in recorded)
        found = _load({(item, 0): recorded[entrant.name, item].answer for item in own})
        found |= _recorded_samples(project, entrant.name, items)
    if entrant.model is None:
        return found
    called = _called_answers(project, entrant, items, wordings)
    newest_recorded: dict[int, int] = {}
    for (item, _sample), answer in found.items():
        if answer.status == Status.OK:
            newest_recorded[item] = max(answer.pk, newest_recorded.get(item, 0))
    asked_afresh = {
        item
        for (item, _sample), answer in called.items()
        if answer.generation
        and answer.status != Status.FAILED
        and answer.pk > newest_recorded.get(item, 0)
    }
    found = {slot: answer for slot, answer in found.items() if slot[0] not in asked_afresh}
    for slot, answer in called.items():
        if slot[0] in asked_afresh or slot[0] not in newest_recorded:
            found[slot] = answer
    return found


def _called_answers(
    project: Project, entrant: EvaluatedModel, items: Sequence[ReleaseItem], wordings: PriorResults
) -> dict[Slot, Answer]:
    """The best of the newest generation, to any wording of an item. The released one wins ties."""
    model = entrant.model
    assert model
    slots = []
    asks = []
    for row in items:
        for sample in entrant.slots(row):
            for text in wordings.own[row.pk]:
                slots.append((row.pk, sample))
                asks.append(entrant.ask(row, sample, text))
    candidates = defaultdict(list)
    for slot, tries in zip(slots, attempts_of(project, model, asks), strict=True):
        if tries.best:
            candidates[slot].append(tries.best)

    def merit(answer: Answer) -> tuple[bool, int, bool, bool]:
        received = answer.status != Status.FAILED
        return received, answer.generation, answer.status == Status.OK, is_usable(answer, model)

    return {slot: max(answers, key=merit) for slot, answers in candidates.items()}


def _recorded_samples(
    project: Project, model: str, items: Sequence[ReleaseItem]
) -> dict[Slot, Answer]:
    """Each recorded answer to an item of code is one more sample."""
    hashes = {row.pk: row.item.question_key for row in items if ITEM_KINDS[row.item.kind].runs_code}
    if not hashes:
        return {}
    samples = defaultdict(list)
    stored = project.answers.filter(settings=RECORDED, model=model).order_by()
    for answer in stored.filter(prompt_hash__in=among(list(hashes.values()))):
        samples[answer.prompt_hash].append(answer)
    return {
        (item, number): answer
        for item, prompt in hashes.items()
        for number, answer in enumerate(sorted(samples[prompt], key=lambda answer: answer.pk))
    }


def _load(ids: dict[Slot, int | None]) -> dict[Slot, Answer]:
    wanted = among([id for id in ids.values() if id])
    answers = {answer.pk: answer for answer in Answer.objects.filter(pk__in=wanted).order_by()}
    return {slot: answers[id] for slot, id in ids.items() if id in answers}
