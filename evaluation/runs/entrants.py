"""Those who are evaluated, and the answers that they have given."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from benchwright.bulk import among
from benchwright.errors import Refused
from benchwright.llm.replies import Status
from benchwright.models import LanguageModel, Project
from benchwright.text import digest
from curation.asking.asks import Ask, tries_of
from curation.difficulty.panel import available_models, require_models
from curation.models import Answer, Purpose
from evaluation.models import Submission
from evaluation.runs.wordings import Place, Recorded, Wordings
from exports.models import ReleaseItem

# AlignBench's: low where one answer is right, and high for these three and any other category.
_EXACT = {"数学计算", "逻辑推理", "基本任务", "中文理解", "专业能力"}
_LOW, _HIGH = 0.1, 0.7


@dataclass(frozen=True)
class Entrant:
    name: str
    # Both None for a model that is known only from what was recorded.
    model: LanguageModel | None = None
    submission: Submission | None = None
    # None goes by the category.
    temperature: float | None = None

    def ask(self, row: ReleaseItem, question: str | None = None) -> Ask:
        query = row.as_query
        if question is not None:
            query = query.as_of(copy(query.current))
            query.current.question = question
        usual = _LOW if row.item.category in _EXACT else _HIGH
        heat = usual if self.temperature is None else self.temperature
        return Ask(Purpose.ANSWER, query, query.current.question, temperature=heat)

    @property
    def call_settings(self) -> dict[str, Any]:
        assert self.model
        return {
            "model": self.model.local or self.model.remote_name,
            "temperature": self.temperature,
            "max_tokens": self.model.max_tokens,
            "pin": self.model.identity(0),
        }


def available_entrants(project: Project) -> list[str]:
    submitted = project.submissions.values_list("model", flat=True)
    return sorted({*available_models(project), *submitted})


def require_entrants(project: Project, names: Sequence[str]) -> None:
    if not names or len(set(names)) < len(names):
        raise Refused(_("Name at least one model, and each only once."))
    submitted = set(project.submissions.values_list("model", flat=True))
    require_models(project, [name for name in names if name not in submitted])


def find_entrants(
    project: Project, names: Sequence[str], temperature: float | None = None
) -> list[Entrant]:
    added, known = (
        LanguageModel.objects.in_bulk(names, field_name="name"),
        available_models(project),
    )
    return [
        Entrant(name, added.get(name), temperature=temperature)
        if name in known
        else Entrant(name, submission=project.submissions.filter(model=name).first())
        for name in names
    ]


def answers_of(
    project: Project,
    entrant: Entrant,
    items: Sequence[ReleaseItem],
    wordings: Wordings,
    recorded: dict[Place, Recorded],
) -> dict[int, Answer]:
    """By item. One that is complete and recorded goes before what the model said here."""
    if entrant.submission:
        ids = {row.pk: entrant.submission.answers.get(str(row.query_id)) for row in items}
        return {
            item: answer
            for item, answer in _load(ids).items()
            if answer.prompt_hash in map(digest, wordings.own[item])
        }
    places = ((entrant.name, row.pk) for row in items)
    found = _load({place[1]: recorded[place].answer for place in places if place in recorded})
    if entrant.model:
        lacking = [r for r in items if r.pk not in found or found[r.pk].status != Status.OK]
        asks = [(r.pk, entrant.ask(r, text)) for r in lacking for text in wordings.own[r.pk]]
        tries = tries_of(project, entrant.model, [ask for _item, ask in asks])
        ranked = sorted(
            (own.best.status == Status.OK, bool(own.usable), -at, item, own.best)
            for at, ((item, _ask), own) in enumerate(zip(asks, tries, strict=True))
            if own.best
        )
        found.update(each[3:] for each in ranked)
    return found


def _load(ids: dict[int, int | None]) -> dict[int, Answer]:
    wanted = among([id for id in ids.values() if id])
    answers = {answer.pk: answer for answer in Answer.objects.filter(pk__in=wanted).order_by()}
    return {item: answers[id] for item, id in ids.items() if id in answers}
