"""A language model as a judge."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from benchwright.items.criteria import possible_points
from benchwright.judging.judge_prompt import JudgePrompt
from benchwright.judging.rubric import Rubric, parse_rubric
from benchwright.judging.verdicts import HIGHEST, READER_VERSION, Unreadable
from benchwright.llm.replies import Status, estimate_tokens
from benchwright.models import LanguageModel, Project
from benchwright.notices import Notice
from benchwright.text import digest
from curation.inference.calls import Reader
from curation.inference.judges.cases import Case, RatingKey, RatingOrObstacle, stored_ratings
from curation.inference.judges.criteria import CriteriaJudge
from curation.inference.prompts import RUBRIC, language_of
from curation.inference.requests import Attempts, ModelRequest, attempts_of, obstacle
from curation.models import Answer, Prompt, Purpose, Query, Rating


class JudgePromptWriter:
    """Fills the project's judge prompt, or a model's own, with an item and an answer."""

    def __init__(self, prompts: Mapping[str, Prompt], own_template: str = "") -> None:
        self._prompts = prompts
        self._own_template = own_template

    @cached_property
    def _rubric(self) -> Rubric:
        return parse_rubric(self._prompts[RUBRIC].text)

    def prompt_for(self, query: Query, answer: str) -> JudgePrompt:
        content = query.current.content
        language = language_of(query)
        return JudgePrompt(
            template=self._own_template or self._prompts[f"judge.{language}"].text,
            language=language,
            dimensions=self._rubric.dimensions(content.category, content.subcategory),
            item=content,
            answer=answer,
        )

    def versions(self, *languages: str) -> str:
        prompts = (self._prompts[f"judge.{language}"] for language in languages)
        names = (
            ["own prompt"] if self._own_template else [f"{p.name} v{p.version}" for p in prompts]
        )
        return ", ".join([*names, f"rubric v{self._prompts[RUBRIC].version}"])


class ModelJudge(JudgePromptWriter):
    """`requests_for` makes the requests for verdicts, and `rate` reads the stored replies."""

    def __init__(
        self, project: Project, model: LanguageModel, prompts: Mapping[str, Prompt]
    ) -> None:
        super().__init__(prompts, model.judge_prompt)
        self.name = model.name
        self.model = model
        self.criteria = CriteriaJudge(project, model, prompts)
        self._project = project

    @property
    def identity(self) -> str:
        """Changes with the model's settings, the prompts or the verdict reader.

        A leaderboard compares only ratings of one identity.
        """
        return digest(*self._settings, READER_VERSION)

    @property
    def earlier_identities(self) -> list[str]:
        """Its identities under earlier verdict readers, whose replies can be read again."""
        # The first reader had no number.
        numbered = [digest(*self._settings, version) for version in range(2, READER_VERSION)]
        return [digest(*self._settings), *numbered]

    @property
    def _settings(self) -> tuple[object, ...]:
        templates = self._own_template or [
            self._prompts[f"judge.{code}"].text for code in ("zh", "en")
        ]
        return self.model.identity(), templates, self._prompts[RUBRIC].text

    def requests_for(self, cases: Iterable[Case]) -> Iterator[ModelRequest]:
        for case in cases:
            criteria = case.query.current.criteria
            if possible_points(criteria):
                yield from self.criteria.requests_for(case.query, case.answer.text, case.answer)
            elif not criteria:
                yield self._request_for(case)

    def prompt_sizes(self, query: Query, answer_tokens: float) -> list[float]:
        """The tokens of each call that an answer of this length would take."""
        requests = self.requests_for([Case(query, Answer())])
        return [estimate_tokens(each.messages.text) + answer_tokens for each in requests]

    def _request_for(self, case: Case) -> ModelRequest:
        prompt = self.prompt_for(case.query, case.answer.text)
        return ModelRequest(
            Purpose.JUDGE,
            case.query,
            prompt.messages,
            about=case.answer,
            read=Reader("verdict", [prompt.graded]),
            reminder=prompt.reminder,
        )

    def rate(self, cases: Sequence[Case]) -> list[RatingOrObstacle]:
        by_criteria = iter(self.criteria.rate([case for case in cases if case.has_criteria]))
        as_a_whole = iter(self._rate_wholes([case for case in cases if not case.has_criteria]))
        return [next(by_criteria if case.has_criteria else as_a_whole) for case in cases]

    def _rate_wholes(self, cases: Sequence[Case]) -> list[RatingOrObstacle]:
        attempts = attempts_of(self._project, self.model, list(map(self._request_for, cases)))
        stored = stored_ratings(self.name, cases)
        return [
            self._rate(case, attempt, stored) for case, attempt in zip(cases, attempts, strict=True)
        ]

    def read_again(self, case: Case, rating: Rating) -> RatingOrObstacle:
        """A rating that was made under an earlier reader, from the reply that it keeps."""
        key = digest(rating.key, READER_VERSION)
        stored = stored_ratings(self.name, [case]).get(RatingKey(case.query.pk, key))
        return stored or self._read(case, rating.reasons, key)

    def _rate(
        self, case: Case, attempts: Attempts, stored: Mapping[RatingKey, Rating]
    ) -> RatingOrObstacle:
        def rating_from(reply: Answer) -> RatingOrObstacle:
            key = digest(digest(reply.pk, case.answer.pk), READER_VERSION)
            return stored.get(RatingKey(case.query.pk, key)) or self._read(case, reply.text, key)

        if attempts.usable:
            return rating_from(attempts.usable)
        # An earlier reader may have given up on a reply that this one can read.
        for reply in reversed(attempts.replies):
            if reply.status == Status.UNREADABLE:
                result = rating_from(reply)
                if isinstance(result, Rating):
                    return result
        return obstacle(Notice("the judge %(name)s", name=self.name), attempts.latest)

    def _read(self, case: Case, reply: str, key: str) -> RatingOrObstacle:
        prompt = self.prompt_for(case.query, case.answer.text)
        try:
            verdict = prompt.read(reply)
        except Unreadable:
            return Notice("the judge %(name)s gave a verdict that cannot be read", name=self.name)
        return case.rating(
            rater=self.name,
            key=key,
            basis=case.basis,
            score=verdict.score,
            max_score=HIGHEST,
            dimensions=verdict.dimensions,
            reasons=reply,
            prompt=self.versions(prompt.language),
        )
