"""Who meets which criterion: the reference and the models' stored answers, as a model judges it."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from benchwright.items.criteria import Criterion, CriterionVerdict
from benchwright.llm.replies import Status
from benchwright.models import LanguageModel, Project
from curation.inference.judges.criteria import CriteriaJudge
from curation.inference.prompts import prompts_of
from curation.inference.requests import ModelRequest
from curation.models import Answer, Purpose, Query, Revision
from curation.privacy.rules import cleaner_of

_MOST_ANSWERS = 8


class GridRow(Criterion):
    # None where there is no verdict, or no reference.
    reference: CriterionVerdict | None
    # By model.
    answers: dict[str, CriterionVerdict | None]


class _Column(NamedTuple):
    # Empty for the reference.
    model: str
    requests: list[ModelRequest]


class Grid:
    """`content` is a revision of the query, which may be unsaved."""

    def __init__(self, project: Project, model: LanguageModel, content: Revision) -> None:
        self._project = project
        self._content = content
        self._judge = CriteriaJudge(project, model, prompts_of(project))

    @property
    def requests(self) -> list[ModelRequest]:
        return [request for column in self._columns for request in column.requests]

    def rows(self) -> list[GridRow]:
        """From the stored replies."""
        verdicts = iter(self._judge.verdicts(self.requests))
        found = {each.model: [next(verdicts) for _ in each.requests] for each in self._columns}
        of_reference = found.pop("", None)
        return [
            {
                "text": criterion["text"],
                "points": criterion["points"],
                "reference": of_reference[index] if of_reference else None,
                "answers": {model: own[index] for model, own in found.items()},
            }
            for index, criterion in enumerate(self._content.criteria)
        ]

    @cached_property
    def _columns(self) -> list[_Column]:
        content = self._content
        # What an annotator has typed was never redacted by an import.
        clean = cleaner_of(self._project)
        criteria = [{**each, "text": clean(each["text"])} for each in content.criteria]
        query: Query = content.query.as_of(content.with_values(criteria=criteria))
        columns = []
        if content.reference.strip():
            columns.append(_Column("", self._judge.requests_for(query, clean(content.reference))))
        for answer in self._answers():
            requests = self._judge.requests_for(query, answer.text, answer)
            columns.append(_Column(answer.model, requests))
        return columns

    def _answers(self) -> Sequence[Answer]:
        """Each model's newest. The panel's come first."""
        stored = self._project.answers.filter(
            prompt_hash=self._content.question_key, purpose=Purpose.ANSWER, status=Status.OK
        )
        newest = {each.model: each for each in sorted(stored.order_by(), key=lambda each: each.pk)}
        run = self._content.query.difficulty_run
        names = sorted(newest, key=lambda name: (not (run and name in run.panel), name))
        return [newest[name] for name in names[:_MOST_ANSWERS]]


def stored_grid(project: Project, content: Revision) -> list[GridRow]:
    """By the model that last judged one of this question's criteria. Empty if none has."""
    if not (content.criteria and content.query_id):
        return []
    replies = project.answers.filter(prompt_hash=content.question_key, status=Status.OK)
    judged = replies.exclude(criterion="").order_by().values_list("pk", "model")
    _pk, name = max(judged, default=(0, ""))
    model = LanguageModel.objects.filter(name=name).first() if name else None
    return Grid(project, model, content).rows() if model else []
