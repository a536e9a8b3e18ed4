"""Turning answers into ratings, with the builtin scorer or with a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from benchwright.judging import builtin
from benchwright.judging.briefs import Brief
from benchwright.judging.rubric import Rubric, parse_rubric
from benchwright.judging.verdicts import HIGHEST, Unreadable
from benchwright.models import LanguageModel, Project
from benchwright.text import digest
from curation.asking.asks import Ask, obstacle, tries_of
from curation.models import Answer, Basis, Prompt, Purpose, Query, Rating
from curation.prompts.library import RUBRIC, language_of, prompts_of


@dataclass(frozen=True)
class Case:
    query: Query
    answer: Answer
    # The rest of the panel's.
    others: list[Answer]

    def rating(self, **fields: object) -> Rating:
        query, answer = self.query, self.answer
        return Rating(
            query=query, revision=query.current, answer=answer, model=answer.model, **fields
        )


class BuiltinJudge:
    def rate(self, cases: Sequence[Case]) -> list[Rating | str]:
        """An unsaved rating for each, or why there is none."""
        return list(map(self._rate, cases))

    def _rate(self, case: Case) -> Rating | str:
        question, reference = case.query.current.question, case.query.current.reference
        if reference:
            verdict = builtin.against_reference(question, reference, case.answer.text)
        elif case.others:
            texts = [other.text for other in case.others]
            verdict = builtin.against_panel(question, case.answer.text, texts)
        else:
            return "there is no reference, and one model cannot disagree"
        yardstick = reference or sorted(other.pk for other in case.others)
        return case.rating(
            rater=builtin.NAME,
            key=digest(builtin.VERSION, question, case.answer.pk, yardstick),
            basis=Basis.REFERENCE if reference else Basis.DISAGREEMENT,
            score=verdict.score,
            max_score=builtin.MAX_SCORE,
            reasons=verdict.reasons,
        )


class ModelJudge:
    """It reads verdicts that are stored. Its `ask` is what gets one."""

    def __init__(self, project: Project, model: LanguageModel) -> None:
        self.model, self._project = model, project
        self._prompts: dict[str, Prompt] = prompts_of(project)

    @cached_property
    def _rubric(self) -> Rubric:
        return parse_rubric(self._prompts[RUBRIC].text)

    def brief(self, query: Query, answer: str) -> Brief:
        content, language = query.current, language_of(query)
        return Brief(
            template=self.model.judge_prompt or self._prompts[f"judge.{language}"].text,
            language=language,
            dimensions=self._rubric.dimensions(content.category, content.subcategory),
            question=content.question,
            category=content.category,
            subcategory=content.subcategory,
            reference=content.reference,
            evidences=content.evidences,
            answer=answer,
        )

    def ask(self, case: Case) -> Ask:
        brief = self.brief(case.query, case.answer.text)
        return Ask(Purpose.JUDGE, case.query, brief.prompt, case.answer, brief.read, brief.reminder)

    def rate(self, cases: Sequence[Case]) -> list[Rating | str]:
        tries = tries_of(self._project, self.model, list(map(self.ask, cases)))
        return [
            self._read(case, own.usable) if own.usable else self._obstacle(own.best)
            for case, own in zip(cases, tries, strict=True)
        ]

    def _obstacle(self, reply: Answer | None) -> str:
        return obstacle(f"the judge {self.model.name}", reply)

    def _read(self, case: Case, reply: Answer) -> Rating | str:
        brief = self.brief(case.query, case.answer.text)
        try:
            verdict = brief.read(reply.text)
        except Unreadable:
            return f"the judge {self.model.name} gave a verdict that cannot be read"
        prompt = self._prompts[f"judge.{brief.language}"]
        version = "own prompt" if self.model.judge_prompt else f"{prompt.name} v{prompt.version}"
        return case.rating(
            rater=self.model.name,
            key=digest(reply.pk, case.answer.pk),
            basis=Basis.REFERENCE if brief.reference else Basis.UNAIDED,
            score=verdict.score,
            max_score=HIGHEST,
            dimensions=verdict.dimensions,
            reasons=reply.text,
            prompt=f"{version}, rubric v{self._prompts[RUBRIC].version}",
        )
