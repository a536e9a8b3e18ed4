"""What a difficulty can rest on, and how far each basis can be trusted."""

from dataclasses import dataclass

from benchwright.notices import Notice

DRAFT = "draft"
LABELS = {
    "checked": Notice("Checked by machine"),
    "reference": Notice("Against the reference"),
    "criteria": Notice("By its criteria"),
    DRAFT: Notice("Against a model's draft"),
    "recorded": Notice("Recorded ratings"),
    "unaided": Notice("Judged with no reference"),
    "disagreement": Notice("Panel disagreement"),
    "unranked": Notice("Unranked"),
}
_NOTES = {
    "checked": Notice("Answers were marked by their key or tests: as sure as those are."),
    "reference": Notice(
        "A model compared each answer with the reference: the soundest basis for open questions."
    ),
    DRAFT: Notice(
        "A model compared each answer with a draft that nobody had checked. A wrong draft makes a "
        "question look hard."
    ),
    "criteria": Notice(
        "A model decided each of the item's criteria: as sound as those, which may be drafts."
    ),
    "recorded": Notice("The scores are a recorded rater's, and as good as that rater."),
    "unaided": Notice(
        "There was no reference, so the judge relied on what it knows, and misses the mistakes "
        "that it would make itself."
    ),
    "disagreement": Notice(
        "Weak: with no reference, the builtin scorer measured how far the panel disagrees, and a "
        "shared mistake looks easy. Have a strong model draft and judge."
    ),
    "unranked": Notice(
        "With no one right answer, only a model as judge can tell a good one. These were sampled "
        "evenly, and are not known to be hard."
    ),
}
BUILTIN_NOTES = {
    "reference": Notice(
        "Rough: the builtin scorer compared final answers and words with the reference. It is for "
        "trying the product; a strong model is the better judge."
    ),
    DRAFT: Notice(
        "Weak: the builtin scorer compared final answers and words with a draft that nobody had "
        "checked. It is for trying the product; a strong model is the better judge."
    ),
}


@dataclass(frozen=True)
class BasisCount:
    # One of `LABELS`.
    basis: str
    # Whether the judge was the builtin scorer, or one that was fitted from it.
    by_builtin: bool
    queries: int

    @property
    def label(self) -> str:
        return LABELS[self.basis]

    @property
    def note(self) -> str:
        return (_NOTES | BUILTIN_NOTES if self.by_builtin else _NOTES)[self.basis]
