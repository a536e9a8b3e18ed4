"""The panel's answers: finding those that exist, and asking for those that do not."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from itertools import product

from django.db.models import QuerySet

from benchwright.chunks import chunked
from benchwright.jobs.lease import Lease
from benchwright.llm.local import LocalModel
from benchwright.llm.replies import Status
from benchwright.models import LanguageModel, Project
from benchwright.text import digest
from curation.models import Answer, Basis, Query, Rating
from curation.models.difficulty import RECORDED

# Prompts are sorted by length within a window of this many.
_WINDOW = 2000


@dataclass(frozen=True)
class Member:
    name: str
    # None for a model that is known only from what was recorded.
    model: LanguageModel | None

    @property
    def settings(self) -> str:
        return digest(self.model.local, self.model.max_tokens) if self.model else RECORDED

    def is_gradable(self, answer: Answer) -> bool:
        lenient = self.model is not None and self.model.score_cut_off
        return answer.status == Status.OK or (answer.status == Status.CUT_OFF and lenient)


def assemble(names: Sequence[str]) -> list[Member]:
    registered = LanguageModel.objects.in_bulk(names, field_name="name")
    return [Member(name, registered.get(name)) for name in names]


def recorded_models(project: Project) -> set[str]:
    answers = project.answers.filter(settings=RECORDED).order_by()
    return {
        *answers.values_list("model", flat=True).distinct(),
        *recorded_ratings(project).values_list("model", flat=True).distinct(),
    }


def recorded_raters(project: Project) -> set[str]:
    return set(recorded_ratings(project).values_list("rater", flat=True).distinct())


def recorded_ratings(project: Project) -> QuerySet[Rating]:
    return Rating.objects.filter(query__project=project, basis=Basis.RECORDED).order_by()


def find_answers(
    project: Project, panel: Sequence[Member], queries: Sequence[Query]
) -> dict[int, dict[str, Answer]]:
    """Each query's answer from each member that has one.

    What was recorded for the query comes first, then what was recorded for a query merged into it,
    and then what the model said here.
    """
    prompts = {query.pk: [digest(query.current.question)] for query in queries}
    merged = Query.objects.filter(duplicate_of__in=prompts)
    for kept, question in merged.values_list("duplicate_of", "revision__question"):
        prompts[kept].append(digest(question))
    answers = project.answers.filter(model__in=[member.name for member in panel]).order_by()
    stored = {
        (answer.model, answer.settings, answer.prompt_hash): answer
        for chunk in chunked({prompt for own in prompts.values() for prompt in own})
        # Sorted here, or SQLite would scan the project's answers in order. The newest one stays.
        for answer in sorted(answers.filter(prompt_hash__in=chunk), key=lambda answer: answer.pk)
    }
    found: dict[int, dict[str, Answer]] = {query_id: {} for query_id in prompts}
    for query_id, own in prompts.items():
        for member in panel:
            keys = [(member.name, RECORDED, prompt) for prompt in own]
            keys.append((member.name, member.settings, own[0]))
            if answer := next((stored[key] for key in keys if key in stored), None):
                found[query_id][member.name] = answer
    return found


def unanswered(
    project: Project, panel: Sequence[Member], queries: Iterable[list[Query]]
) -> dict[Member, list[str]]:
    """The distinct questions that each callable member still has to be asked."""
    missing: defaultdict[Member, dict[str, None]] = defaultdict(dict)
    for chunk in queries:
        answers = find_answers(project, panel, chunk)
        for query, member in product(chunk, panel):
            if member.model and member.name not in answers[query.pk]:
                missing[member][query.current.question] = None
    return {member: list(missing[member]) for member in panel if member in missing}


def ask(lease: Lease, member: Member, questions: list[str]) -> None:
    assert member.model is not None
    lease.begin("loading", subject=member.name)
    model = LocalModel(member.model.local, member.model.max_tokens)
    lease.begin("answering", subject=member.name, total=len(questions))
    for window in chunked(questions, _WINDOW):
        for replies in model.answer(window):
            with lease.commit(advance=len(replies)):
                Answer.objects.bulk_create(
                    Answer(
                        project=lease.project,
                        prompt_hash=digest(window[index]),
                        model=member.name,
                        settings=member.settings,
                        **asdict(reply),
                    )
                    for index, reply in replies.items()
                )
