"""The panel, and what its members have answered here or elsewhere."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Q

from benchwright.chunks import chunked
from benchwright.errors import Refused
from benchwright.llm.replies import Status
from benchwright.models import LanguageModel, Project
from benchwright.notices import Notice
from curation.inference.judges.choosing import recorded_ratings
from curation.inference.requests import ModelRequest, attempts_of
from curation.models import Answer, Basis, Purpose, Query, Rating
from curation.models.answers import RECORDED


@dataclass(frozen=True)
class PanelMember:
    name: str
    # None for a model that is known only from what was recorded.
    model: LanguageModel | None


def answer_request(query: Query) -> ModelRequest:
    return ModelRequest(Purpose.ANSWER, query, query.current.content.messages())


def panel_of(names: Sequence[str]) -> list[PanelMember]:
    registered = LanguageModel.objects.in_bulk(names, field_name="name")
    return [PanelMember(name, registered.get(name)) for name in names]


def recorded_models(project: Project) -> set[str]:
    answers = project.answers.filter(settings=RECORDED).order_by()
    return {
        *answers.values_list("model", flat=True).distinct(),
        *recorded_ratings(project).values_list("model", flat=True).distinct(),
    }


def available_models(project: Project) -> list[str]:
    added = LanguageModel.objects.values_list("name", flat=True)
    return sorted({*added, *recorded_models(project)})


def require_models(project: Project, names: Sequence[str]) -> None:
    known = available_models(project)
    if unknown := [name for name in names if name not in known]:
        raise Refused(
            Notice(
                "There is no model “%(name)s”; add it with `model add`, or record its answers.",
                name=unknown[0],
            )
        )


def find_answers(
    project: Project, panel: Sequence[PanelMember], queries: Sequence[Query]
) -> dict[int, dict[str, Answer]]:
    """Each query's answer from each member that has one.

    What was recorded for the query comes first, then what was recorded for a query merged into it,
    and then what the model said here.
    """
    prompts = {query.pk: [query.current.question_key] for query in queries}
    merged = Query.objects.filter(duplicate_of__in=prompts)
    for copy in merged.select_related("revision"):
        prompts[copy.duplicate_of_id or 0].append(copy.current.question_key)
    names = [member.name for member in panel]
    answers = project.answers.filter(settings=RECORDED, model__in=names).order_by()
    recorded = {
        (answer.model, answer.prompt_hash): answer
        for chunk in chunked({prompt for hashes in prompts.values() for prompt in hashes})
        # Sorted here, or SQLite would scan the project's answers in order. The newest one stays.
        for answer in sorted(answers.filter(prompt_hash__in=chunk), key=lambda answer: answer.pk)
    }
    found: dict[int, dict[str, Answer]] = {query_id: {} for query_id in prompts}
    for member in panel:
        if member.model:
            requests = [answer_request(query) for query in queries]
            stored = attempts_of(project, member.model, requests)
            for query, attempts in zip(queries, stored, strict=True):
                if best := attempts.best:
                    found[query.pk][member.name] = best
        for query_id, hashes in prompts.items():
            keys = [(member.name, prompt_hash) for prompt_hash in hashes]
            record = next((recorded[key] for key in keys if key in recorded), None)
            if record and (record.status == Status.OK or member.name not in found[query_id]):
                found[query_id][member.name] = record
    return found


def find_ratings(
    panel: Sequence[PanelMember], rater: str, queries: Sequence[Query]
) -> dict[int, dict[str, Rating]]:
    """What was recorded for each query as it now reads, or for one that was merged into it."""
    ids = [query.pk for query in queries]
    names = [member.name for member in panel]
    owners = Query.objects.filter(Q(pk__in=ids) | Q(duplicate_of__in=ids))
    ratings = Rating.objects.filter(
        query__in=owners, basis=Basis.RECORDED, rater=rater, model__in=names
    ).select_related("query__revision", "answer")
    found: defaultdict[int, dict[str, Rating]] = defaultdict(dict)
    # Later entries win: a query's own rating over a merged query's, and the newer over the older.
    for rating in sorted(ratings.order_by(), key=lambda r: (r.query.duplicate_of_id is None, r.pk)):
        if rating.key == rating.query.current.question_key:
            found[rating.query.duplicate_of_id or rating.query_id][rating.model] = rating
    return found
