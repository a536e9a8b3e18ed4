"""A language model that decides an item's criteria, each in a call of its own."""

from collections.abc import Mapping, Sequence

from benchwright.items.criteria import (
    TOP_SCORE,
    CriterionVerdict,
    criterion_key,
    possible_points,
    score_of,
)
from benchwright.judging.criterion_prompt import CriterionPrompt
from benchwright.models import LanguageModel, Project
from benchwright.notices import Notice
from benchwright.text import digest
from curation.inference.calls import Reader
from curation.inference.judges.cases import Case, RatingKey, RatingOrObstacle, stored_ratings
from curation.inference.prompts import language_of
from curation.inference.requests import Attempts, ModelRequest, attempts_of, obstacle
from curation.models import Answer, Basis, Prompt, Purpose, Query

NO_POINTS = Notice("none of the item's criteria has positive points")


class CriteriaJudge:
    def __init__(
        self, project: Project, model: LanguageModel, prompts: Mapping[str, Prompt]
    ) -> None:
        self._project = project
        self._model = model
        self._prompts = prompts

    @property
    def version(self) -> str:
        """Of the Chinese prompt, and of the other."""
        return "v" + ".".join(str(self._prompt(code).version) for code in ("zh", "en"))

    def requests_for(
        self, query: Query, text: str, answer: Answer | None = None
    ) -> list[ModelRequest]:
        """One for each criterion, in their order. `text` is what is judged."""
        content = query.current.content
        language = language_of(query)
        template = self._prompt(language).text
        requests = []
        for criterion in content.criteria:
            prompt = CriterionPrompt(template, language, content, criterion["text"], text)
            request = ModelRequest(
                Purpose.JUDGE,
                query,
                prompt.messages,
                about=answer,
                criterion=criterion_key(criterion["text"]),
                read=Reader("criterion", [prompt.graded]),
                reminder=prompt.reminder,
            )
            requests.append(request)
        return requests

    def verdicts(self, requests: Sequence[ModelRequest]) -> list[CriterionVerdict | None]:
        """From the stored replies. None where there is no usable one."""
        attempts = attempts_of(self._project, self._model, requests)
        return list(map(_verdict, requests, attempts))

    def rate(self, cases: Sequence[Case]) -> list[RatingOrObstacle]:
        requests = [self.requests_for(case.query, case.answer.text, case.answer) for case in cases]
        flat = [request for own in requests for request in own]
        attempts = iter(attempts_of(self._project, self._model, flat))
        stored = stored_ratings(self._model.name, cases)
        results = []
        for case, own in zip(cases, requests, strict=True):
            result = self._rate(case, own, [next(attempts) for _request in own])
            if not isinstance(result, str):
                result = stored.get(RatingKey(case.query.pk, result.key), result)
            results.append(result)
        return results

    def _rate(
        self, case: Case, requests: Sequence[ModelRequest], attempts: Sequence[Attempts]
    ) -> RatingOrObstacle:
        criteria = case.query.current.criteria
        if not possible_points(criteria):
            return NO_POINTS
        verdicts = []
        for request, attempt in zip(requests, attempts, strict=True):
            verdict = _verdict(request, attempt)
            if verdict is None:
                judge = Notice("for a criterion, the judge %(name)s", name=self._model.name)
                return obstacle(judge, attempt.latest)
            verdicts.append(verdict)
        prompt = self._prompt(language_of(case.query))
        lines = (
            f"{number}. {'✓' if each['met'] else '✗'} {each['reason']}"
            for number, each in enumerate(verdicts, 1)
        )
        return case.rating(
            rater=self._model.name,
            key=digest(case.answer.pk, criteria, verdicts, prompt.version),
            basis=Basis.CRITERIA,
            score=score_of(criteria, (each["met"] for each in verdicts)),
            max_score=TOP_SCORE,
            verdicts=verdicts,
            reasons="\n".join(lines),
            prompt=f"{prompt.name} v{prompt.version}",
        )

    def _prompt(self, language: str) -> Prompt:
        return self._prompts[f"criterion.{language}"]


def _verdict(request: ModelRequest, attempts: Attempts) -> CriterionVerdict | None:
    if not (attempts.usable and request.read):
        return None
    verdict: CriterionVerdict = request.read(attempts.usable.text)
    return verdict
