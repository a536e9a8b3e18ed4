"""The builtin scorer as a judge, with its shipped weights or with a project's own."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from django.conf import settings
from django.db.models import QuerySet

from benchwright.errors import Refused
from benchwright.items.content import WORDING_FIELDS
from benchwright.judging import builtin
from benchwright.notices import Notice, sentences
from benchwright.text import digest
from curation.inference.judges.cases import Case, RatingKey, RatingOrObstacle, stored_ratings
from curation.models import Basis, FittedJudge, Revision

if TYPE_CHECKING:
    from benchwright.embedding.encoder import Encoder
    from benchwright.judging.builtin.features import JudgeInput
    from benchwright.judging.builtin.reading import Reader
    from benchwright.judging.builtin.scoring import PanelInput

# In a large panel, an answer is compared with only this many others.
_MOST_OTHERS = 4
_NO_MODEL = Notice("The NLI model could not be loaded, and has not read it.")
_NOT_BY_CRITERIA = Notice("The item's criteria were not used: they take a model as judge.")
_ONLY_CRITERIA = Notice("the builtin scorer cannot judge criteria, and there is no reference")


def configured_encoder() -> "Encoder":
    from benchwright.embedding.encoder import encoder

    return encoder(settings.EMBEDDING_MODEL)


def configured_reader() -> "Reader | None":
    """It loads the model only once it is called, and may then raise `Refused`."""
    from benchwright.entailment.model import nli_model

    name = settings.NLI_MODEL
    return (lambda pairs: nli_model(name).read(pairs)) if name else None


class LocalJudge:
    def __init__(self, fitted: FittedJudge | None = None) -> None:
        self.name = fitted.name if fitted else builtin.NAME
        self._weights = fitted.weights if fitted else None
        # One that an earlier version fitted has no use for the NLI model.
        self._reads = not fitted or "follows" in fitted.weights["phrase"]
        self.lacks_model = False

    @property
    def identity(self) -> str:
        reader = settings.NLI_MODEL if self._reads else ""
        return digest(builtin.VERSION, settings.EMBEDDING_MODEL, reader, self._weights)

    def rate(self, cases: Sequence[Case]) -> list[RatingOrObstacle]:
        reader = configured_reader() if self._reads and not self.lacks_model else None
        try:
            return self._rate(cases, reader)
        except Refused:
            if reader is None:
                raise
        self.lacks_model = True
        return self._rate(cases, None)

    def _rate(self, cases: Sequence[Case], reader: "Reader | None") -> list[RatingOrObstacle]:
        # Imported late, as it loads numpy.
        from benchwright.judging.builtin import scoring

        stored = stored_ratings(self.name, cases)
        # Under another key, so that they are made again once the model can be had.
        identity = digest(self.identity) if self.lacks_model else self.identity
        keys = [RatingKey(case.query.pk, _key(identity, case)) for case in cases]
        due = {key: case for key, case in zip(keys, cases, strict=True) if key not in stored}
        due = {key: case for key, case in due.items() if not _has_criteria_alone(case)}
        alone = {key: case for key, case in due.items() if not _is_rated_by_panel(case)}
        compared = {key: case for key, case in due.items() if key not in alone and case.others}
        means = (configured_encoder, reader, self._weights)
        verdicts = [
            *scoring.score(list(map(judge_input, alone.values())), *means),
            *scoring.against_panel(list(map(_panel_input, compared.values())), *means),
        ]
        for key, verdict in zip([*alone, *compared], verdicts, strict=True):
            stored[key] = due[key].rating(
                rater=self.name,
                key=key.key,
                basis=due[key].basis if key in alone else Basis.DISAGREEMENT,
                score=verdict.score,
                max_score=builtin.MAX_SCORE,
                reasons=sentences(
                    verdict.reasons,
                    *[_NO_MODEL] * self.lacks_model,
                    *[_NOT_BY_CRITERIA] * due[key].has_criteria,
                ),
            )
        no_basis = Notice("there is no reference, and one model cannot disagree")
        return [
            _ONLY_CRITERIA if _has_criteria_alone(case) else stored.get(key, no_basis)
            for key, case in zip(keys, cases, strict=True)
        ]

    def warnings(self, revisions: QuerySet[Revision]) -> Iterator[str]:
        if count := revisions.exclude(criteria=[]).count():
            yield Notice(
                "%(name)s cannot judge criteria, and uses the reference where there is one. Choose "
                "a model as judge. Items with criteria: %(count)s.",
                name=self.name,
                count=count,
            )


def _has_criteria_alone(case: Case) -> bool:
    """In a panel, such an answer can still be compared with the others."""
    return case.has_criteria and not case.query.current.reference and not case.others


def judge_input(case: Case) -> "JudgeInput":
    from benchwright.judging.builtin.features import JudgeInput

    content = case.query.current
    return JudgeInput(content.question, content.reference, case.answer.text, content.is_drafted)


def _panel_input(case: Case) -> "PanelInput":
    from benchwright.judging.builtin.scoring import PanelInput

    others = [each.text for each in case.others or []]
    return PanelInput(case.query.current.posed, case.answer.text, others[:_MOST_OTHERS])


def _is_rated_by_panel(case: Case) -> bool:
    from benchwright.judging.builtin.features import has_answer

    reference = case.query.current.reference
    if not reference:
        return case.others is not None
    # An exam paper may have only "answers vary" in the place of one.
    return bool(case.others) and not has_answer(reference)


def _key(identity: str, case: Case) -> str:
    content = case.query.current.content
    panel = None
    if _is_rated_by_panel(case):
        panel = sorted(answer.pk for answer in case.others or [])
    shown = (content.question, content.reference, case.answer.pk, panel, case.withheld)
    return content.key(identity, *shown, case.query.current.is_drafted, newer=WORDING_FIELDS)
