"""The models of a run, and the stored answers that count for each."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from benchwright.database.bulk import among
from benchwright.errors import Refused
from benchwright.items.kinds import ITEM_KINDS
from benchwright.llm.replies import UNANSWERED, Status
from benchwright.models import LanguageModel, Project
from benchwright.text import digest
from curation.difficulty.panel import available_models, require_models
from curation.inference.requests import ModelRequest, attempts_of, is_usable
from curation.models import Answer, Purpose
from curation.models.answers import RECORDED
from evaluation.models import Run, Submission
from evaluation.runs.examples import Examples
from evaluation.runs.prior_results import ModelItem, PriorResults, RecordedAnswer
from exports.models import Release, ReleaseItem
from exports.releases.alignbench import follows_alignbench

# As in AlignBench: a low temperature where one answer is right, and a high one elsewhere.
_EXACT_CATEGORIES = {"数学计算", "逻辑推理", "基本任务", "中文理解", "专业能力"}
_EXACT_TEMPERATURE = 0.1
_OTHER_TEMPERATURE = 0.7
# For a machine's check: the likeliest reply, or varied ones as pass@k is usually measured.
_GREEDY_TEMPERATURE = 0.0
_SAMPLING_TEMPERATURE = 0.8


class ItemSample(NamedTuple):
    # The primary key of a `ReleaseItem`.
    item: int
    sample: int = 0


@dataclass(frozen=True)
class EvaluatedModel:
    name: str
    # Both None for a model that is known only from what was recorded.
    model: LanguageModel | None = None
    submission: Submission | None = None
    # If None, it depends on the item.
    temperature: float | None = None
    # Whether an open item's temperature goes by its category. Else it is the model's own.
    follows_alignbench: bool = False
    # How often each item of code is asked.
    samples: int = 1
    examples: Examples = field(default_factory=Examples)
    # Above 0 in a fresh run, which takes no answer of an earlier generation, and no recorded one.
    generation: int = 0
    # If set, its answers are those of this run, and the model is not asked.
    run: Run | None = None

    def sample_numbers(self, row: ReleaseItem) -> range:
        return range(self.samples if ITEM_KINDS[row.item.kind].runs_code else 1)

    def request_for(
        self, row: ReleaseItem, sample: int = 0, question: str | None = None
    ) -> ModelRequest:
        """`question` is another text of an open item's question, to look its answers up by."""
        query = row.as_query
        item = row.item
        if item.needs_judge:
            query = query.as_of(query.current.with_values(question=question or item.question))
            messages = query.current.content.messages()
            usual = self._open_item_temperature(item.category)
        else:
            messages = item.messages(self.examples.before(item))
            is_sampled = len(self.sample_numbers(row)) > 1
            usual = _SAMPLING_TEMPERATURE if is_sampled else _GREEDY_TEMPERATURE
        temperature = usual if self.temperature is None else self.temperature
        return ModelRequest(
            Purpose.ANSWER,
            query,
            messages,
            temperature=temperature,
            sample=sample,
            generation=self.generation,
        )

    def _open_item_temperature(self, category: str) -> float | None:
        if not self.follows_alignbench:
            return None
        return _EXACT_TEMPERATURE if category in _EXACT_CATEGORIES else _OTHER_TEMPERATURE

    @property
    def call_settings(self) -> dict[str, Any]:
        assert self.model
        settings = {
            "model": self.model.local or self.model.remote_name,
            "temperature": self.temperature,
            "samples": self.samples,
            "max_tokens": self.model.max_tokens,
            "pin": self.model.identity(0),
        }
        if self.temperature is None and not self.follows_alignbench and self.model.temperature:
            settings["own_temperature"] = self.model.temperature
        if self.model.system_prompt:
            settings["system_prompt"] = digest(self.model.system_prompt)
        return settings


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
    evaluated_models = []
    how = {name: options[name] for name in ("temperature", "samples")}
    how["examples"] = Examples.of(release, options["shots"])
    how["follows_alignbench"] = follows_alignbench(release)
    for name in options["models"]:
        submissions = release.project.submissions.filter(model=name)
        submission = submissions.filter(release=release).first() or submissions.first()
        if submission:
            evaluated_models.append(EvaluatedModel(name, submission=submission))
        else:
            evaluated_models.append(
                EvaluatedModel(name, added.get(name), generation=generations.get(name, 0), **how)
            )
    return evaluated_models


def answers_of(
    project: Project,
    evaluated: EvaluatedModel,
    items: Sequence[ReleaseItem],
    prior: PriorResults,
    recorded: dict[ModelItem, RecordedAnswer],
) -> dict[ItemSample, Answer]:
    """A complete recorded answer counts before one from a call, but for a later `--fresh` call."""
    if evaluated.run:
        results = evaluated.run.results.filter(item__in=items).values_list(
            "item", "sample", "answer"
        )
        return _load({ItemSample(item, sample): answer for item, sample, answer in results})
    if evaluated.submission:
        return _submitted_answers(evaluated.submission, items, prior)
    found: dict[ItemSample, Answer] = {}
    if not evaluated.generation:
        keys = (ModelItem(evaluated.name, row.pk) for row in items)
        found = _load(
            {ItemSample(key.item): recorded[key].answer for key in keys if key in recorded}
        )
        found |= _recorded_samples(project, evaluated.name, items)
    if evaluated.model is None:
        return found
    called = _called_answers(project, evaluated, items, prior)
    newest_recorded: dict[int, int] = {}
    for key, answer in found.items():
        if answer.status == Status.OK:
            newest_recorded[key.item] = max(answer.pk, newest_recorded.get(key.item, 0))
    asked_afresh = {
        key.item
        for key, answer in called.items()
        if answer.generation
        and answer.status not in UNANSWERED
        and answer.pk > newest_recorded.get(key.item, 0)
    }
    found = {key: answer for key, answer in found.items() if key.item not in asked_afresh}
    for key, answer in called.items():
        if key.item in asked_afresh or key.item not in newest_recorded:
            found[key] = answer
    return found


def _submitted_answers(
    submission: Submission, items: Sequence[ReleaseItem], prior: PriorResults
) -> dict[ItemSample, Answer]:
    """It may be for another version, so answers to questions that have changed are left out."""
    ids = {ItemSample(row.pk): submission.answers.get(str(row.query_id)) for row in items}
    return {
        key: answer
        for key, answer in _load(ids).items()
        if answer.prompt_hash in prior.question_keys[key.item]
    }


def _called_answers(
    project: Project, evaluated: EvaluatedModel, items: Sequence[ReleaseItem], prior: PriorResults
) -> dict[ItemSample, Answer]:
    """The best of the newest generation, to any of an item's texts. The released text wins ties."""
    model = evaluated.model
    assert model
    keys = []
    requests = []
    for row in items:
        for sample in evaluated.sample_numbers(row):
            for text in prior.question_texts[row.pk]:
                keys.append(ItemSample(row.pk, sample))
                requests.append(evaluated.request_for(row, sample, text))
    candidates = defaultdict(list)
    for key, attempts in zip(keys, attempts_of(project, model, requests), strict=True):
        if attempts.best:
            candidates[key].append(attempts.best)

    def preference(answer: Answer) -> tuple[bool, int, bool, bool]:
        received = answer.status not in UNANSWERED
        return received, answer.generation, answer.status == Status.OK, is_usable(answer, model)

    return {key: max(answers, key=preference) for key, answers in candidates.items()}


def _recorded_samples(
    project: Project, model: str, items: Sequence[ReleaseItem]
) -> dict[ItemSample, Answer]:
    """Each recorded answer to an item of code is one more sample."""
    hashes = {row.pk: row.item.question_key for row in items if ITEM_KINDS[row.item.kind].runs_code}
    if not hashes:
        return {}
    samples = defaultdict(list)
    stored = project.answers.filter(settings=RECORDED, model=model).order_by()
    for answer in stored.filter(prompt_hash__in=among(list(hashes.values()))):
        samples[answer.prompt_hash].append(answer)
    return {
        ItemSample(item, number): answer
        for item, prompt in hashes.items()
        for number, answer in enumerate(sorted(samples[prompt], key=lambda answer: answer.pk))
    }


def _load(ids: dict[ItemSample, int | None]) -> dict[ItemSample, Answer]:
    wanted = among([id for id in ids.values() if id])
    answers = {answer.pk: answer for answer in Answer.objects.filter(pk__in=wanted).order_by()}
    return {key: answers[id] for key, id in ids.items() if id in answers}
