"""What a model is told as a judge, and how its verdict is read."""

from dataclasses import dataclass

from benchwright.items.content import ItemContent
from benchwright.items.messages import Messages
from benchwright.judging import templates
from benchwright.judging.rubric import Dimension
from benchwright.judging.verdicts import Verdict, defuse, parse_verdict

_OVERALL = {"zh": "综合得分", "en": "Overall Score"}
_REMINDERS = {
    "zh": "注意：回复的最后一行必须是下面这个字典，每个 N 换成 1 到 10 之间的一个整数。",
    "en": "Note: your last line must be this dictionary, with each N a whole number from 1 to 10.",
}


@dataclass(frozen=True)
class JudgePrompt:
    template: str
    language: str
    dimensions: list[Dimension]
    item: ItemContent
    answer: str

    @property
    def messages(self) -> Messages:
        language = self.language
        colon = "：" if language == "zh" else ": "
        lines = [
            f"- {each.names[language]}{colon}{each.meanings[language]}" for each in self.dimensions
        ]
        prompt = templates.render(
            self.template,
            {"dimensions": "\n".join(lines), "verdict": self._verdict_format},
            category=self.item.category,
            subcategory=self.item.subcategory,
            **{name: defuse(text) for name, text in self._graded_texts.items()},
        )
        return Messages.from_user(prompt)

    @property
    def reminder(self) -> str:
        """Added to the prompt for a second try, as the same prompt would get the same reply."""
        return f"{_REMINDERS[self.language]}\n{self._verdict_format}"

    def verdict(self, score: int) -> str:
        """The last line of a reply that gives one score and no dimensions."""
        return f'{{"{_OVERALL[self.language]}": {score}}}'

    def read(self, reply: str) -> Verdict:
        """Raises `Unreadable`. The dimensions that were asked for come back under their ids."""
        verdict = parse_verdict(reply, self.graded)
        ids = {}
        for dimension in self.dimensions:
            for name in (dimension.id, *dimension.names.values()):
                ids[_key(name)] = dimension.id
        scores = {_key(name): score for name, score in verdict.dimensions.items()}
        return Verdict(verdict.score, {ids[key]: scores[key] for key in ids if key in scores})

    @property
    def graded(self) -> list[str]:
        """The texts in which a verdict may have been planted."""
        return list(self._graded_texts.values())

    @property
    def _graded_texts(self) -> dict[str, str]:
        cited = ([each.get("quote"), each.get("url")] for each in self.item.evidences)
        quotes = [" ".join(filter(None, parts)) for parts in cited]
        return {
            "question": self.item.in_context(self.language),
            "reference": self.item.reference,
            "evidence": "\n".join(f"- {quote}" for quote in quotes if quote),
            "answer": self.answer,
        }

    @property
    def _verdict_format(self) -> str:
        """The line to end on. It has no digits, so a reply that repeats it gives no score."""
        names = [*(each.names[self.language] for each in self.dimensions), _OVERALL[self.language]]
        return "{" + ", ".join(f'"{name}": N' for name in names) + "}"


def _key(name: str) -> str:
    return name.lower().replace("_", " ")
