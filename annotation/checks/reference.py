"""The checks on a reference's own text."""

from collections.abc import Iterator
from contextlib import suppress

from django.utils.translation import gettext_lazy as _

from annotation.checks.base import Check, CheckInput
from annotation.checks.text import form
from annotation.checks.text.borrowing import boilerplate_in
from annotation.checks.text.staleness import undated_words
from curation.models import Finding
from curation.privacy.redaction import PatternTooSlow
from curation.privacy.suspects import find_suspects


class CutOff(Check):
    name = "reference-cut-off"
    prose_only = True
    label = _("The reference seems cut off")
    advice = _("Finish its last sentence, or close its block of code.")
    doubt = 0.1

    def find(self, item: CheckInput) -> Iterator[Finding]:
        if span := form.cut_off(item.reference):
            yield self.finding_at(item.reference, [span])


class WrongLanguage(Check):
    name = "reference-language"
    prose_only = True
    label = _("The reference is in another language")
    advice = _("Answer in the language of the question.")

    def find(self, item: CheckInput) -> Iterator[Finding]:
        if form.in_another_language(item.question, item.reference):
            yield self.finding()


class BrokenTex(Check):
    name = "broken-tex"
    prose_only = True
    label = _("The TeX is broken")
    advice = _("The marked sign has no partner.")

    def find(self, item: CheckInput) -> Iterator[Finding]:
        if span := form.broken_tex(item.reference):
            yield self.finding_at(item.reference, [span])


class UnchangedDraft(Check):
    name = "unchanged-draft"
    label = _("A model's text, unchanged")
    advice = _("Check each claim in it: models will be scored against this.")
    doubt = 0.1

    def find(self, item: CheckInput) -> Iterator[Finding]:
        if item.from_model:
            yield self.finding()


class Boilerplate(Check):
    name = "model-boilerplate"
    prose_only = True
    label = _("It reads like a chat model's reply")
    advice = _("Take these words out, and check each claim that came with them.")
    doubt = 0.15

    def find(self, item: CheckInput) -> Iterator[Finding]:
        if spans := boilerplate_in(item.question, item.reference):
            yield self.finding_at(item.reference, spans)


class GoesStale(Check):
    name = "goes-stale"
    label = _("The answer will go out of date")
    advice = _("Say as of when it holds, in the question or the reference.")
    doubt = 0.05

    def find(self, item: CheckInput) -> Iterator[Finding]:
        if spans := undated_words(item.question, item.reference):
            yield self.finding_at(item.reference, spans)


class PersonalData(Check):
    name = "personal-data"
    label = _("May hold personal data")
    advice = _("Replace it with a placeholder, unless it is public or made up.")

    def find(self, item: CheckInput) -> Iterator[Finding]:
        if not item.redactor:
            return
        # The reference comes first, as only its findings are marked in the text.
        texts = dict.fromkeys([item.reference, *item.texts()])
        with suppress(PatternTooSlow):
            found = dict.fromkeys(match for text in texts for match in item.redactor.finds(text))
            for kind, words in found:
                yield self._finding_for(item.reference, words, kind)
        # Names in the question were flagged when it came in.
        for _check, words in find_suspects("\n\n".join(item.texts(["reference", "criteria"]))):
            if words not in item.question:
                yield self._finding_for(item.reference, words, "")

    def _finding_for(self, reference: str, words: str, kind: str) -> Finding:
        note = f"[{kind}]" if kind else ""
        start = reference.find(words)
        if start < 0:
            return self.finding(words, note)
        return self.finding_at(reference, [(start, start + len(words))], note)
