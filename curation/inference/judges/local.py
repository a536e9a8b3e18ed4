"""The builtin scorer as a judge, with its shipped weights or with a project's own."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from django.conf import settings

from benchwright.items.content import WORDING_FIELDS
from benchwright.judging import builtin
from benchwright.notices import Notice
from benchwright.text import digest
from curation.inference.judges.cases import Case, RatingKey, RatingOrObstacle, stored_ratings
from curation.models import Basis, FittedJudge

if TYPE_CHECKING:
    from benchwright.embedding.encoder import Encoder


def configured_encoder() -> "Encoder":
    from benchwright.embedding.encoder import encoder

    return encoder(settings.EMBEDDING_MODEL)


class LocalJudge:
    def __init__(self, fitted: FittedJudge | None = None) -> None:
        self.name = fitted.name if fitted else builtin.NAME
        self._weights = fitted.weights if fitted else None

    @property
    def identity(self) -> str:
        return digest(builtin.VERSION, settings.EMBEDDING_MODEL, self._weights)

    def rate(self, cases: Sequence[Case]) -> list[RatingOrObstacle]:
        # Imported late, as it loads numpy.
        from benchwright.judging.builtin import features, scoring

        stored = stored_ratings(self.name, cases)
        identity = self.identity
        keys = [RatingKey(case.query.pk, _key(identity, case)) for case in cases]
        due = {key: case for key, case in zip(keys, cases, strict=True) if key not in stored}
        alone = {key: case for key, case in due.items() if not _is_rated_by_panel(case)}
        inputs = [
            features.JudgeInput(
                case.query.current.question, case.query.current.reference, case.answer.text
            )
            for case in alone.values()
        ]
        scored = scoring.score(inputs, configured_encoder, self._weights)
        verdicts = dict(zip(alone, scored, strict=True))
        for key, case in due.items():
            if key not in alone and case.others:
                question = case.query.current.posed
                texts = [each.text for each in case.others]
                verdicts[key] = scoring.against_panel(question, case.answer.text, texts)
        for key, verdict in verdicts.items():
            stored[key] = due[key].rating(
                rater=self.name,
                key=key.key,
                basis=due[key].basis if key in alone else Basis.DISAGREEMENT,
                score=verdict.score,
                max_score=builtin.MAX_SCORE,
                reasons=verdict.reasons,
            )
        no_basis = Notice("there is no reference, and one model cannot disagree")
        return [stored.get(key, no_basis) for key in keys]


def _is_rated_by_panel(case: Case) -> bool:
    return case.others is not None and not case.query.current.reference


def _key(identity: str, case: Case) -> str:
    content = case.query.current.content
    panel = None
    if _is_rated_by_panel(case):
        panel = sorted(answer.pk for answer in case.others or [])
    shown = (content.question, content.reference, case.answer.pk, panel, case.withheld)
    return content.key(identity, *shown, newer=WORDING_FIELDS)
