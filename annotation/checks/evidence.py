"""The checks on a reference's evidence."""

from collections.abc import Iterator

from django.utils.translation import gettext_lazy as _

from annotation.checks.base import Check, CheckInput
from annotation.checks.text.borrowing import repeats
from annotation.evidence.library import cited_document
from benchwright.text import is_web_url
from curation.models import Finder, Finding


class EvidenceConflict(Check):
    name = "evidence-conflict"
    label = _("The evidence says otherwise")
    advice = _("Correct the reference, or quote a source that agrees with it.")
    doubt = 0.5

    def find(self, item: CheckInput) -> Iterator[Finding]:
        mismatches = item.support.conflicts if item.support else []
        mismatches = [each for each in mismatches if not item.readings.clears(each)]
        for mismatch in mismatches:
            note = " · ".join(mismatch.quoted_instead)
            yield self.finding_at(item.reference, [mismatch.span], note)
        for claim in item.readings.contradicted:
            # A rule's finding names the very number, so it is the better of the two.
            if not any(claim.covers(mismatch.span) for mismatch in mismatches):
                yield self.finding_at(item.reference, [claim.span], claim.nearest, Finder.NLI)


class EvidenceWeak(Check):
    name = "evidence-weak"
    label = _("The quotes do not back the reference")
    advice = _("Quote the words that say this, or take the claim out.")
    doubt = 0.2

    def find(self, item: CheckInput) -> Iterator[Finding]:
        spans = item.support.unsupported_spans() if item.support else []
        if spans and not (item.readings.has_support or item.readings.is_refuted):
            yield self.finding_at(item.reference, spans)
        elif item.evidences and not item.quotes:
            yield self.finding()


class EvidenceMissing(Check):
    name = "evidence-missing"
    label = _("Evidence is missing")
    advice = _("This category needs at least one quote.")
    doubt = 0.1

    def find(self, item: CheckInput) -> Iterator[Finding]:
        if item.needs_evidence and not item.quotes:
            yield self.finding()


class UrlPadded(Check):
    name = "url-padded"
    label = _("A URL has spaces around it")
    advice = _("Saving the evidence again removes them.")

    def find(self, item: CheckInput) -> Iterator[Finding]:
        for number, evidence in enumerate(item.evidences, 1):
            url = evidence["url"].strip()
            if url not in ("", evidence["url"]):
                yield self.finding(f"{number}. {url}")


class UrlInvalid(Check):
    name = "url-invalid"
    label = _("This is not a URL")
    advice = _("Give an address that begins with http:// or https://, or leave the URL empty.")

    def find(self, item: CheckInput) -> Iterator[Finding]:
        urls = dict.fromkeys(each["url"].strip() for each in item.evidences)
        for url in urls:
            if url and not (is_web_url(url) or cited_document(url)):
                yield self.finding(url)


class QuoteNotFound(Check):
    name = "quote-not-found"
    label = _("The quote is not on its page")
    advice = _("Copy the page's own words, and mark what you leave out with an ellipsis.")
    doubt = 0.3


class QuoteGone(Check):
    name = "quote-gone"
    label = _("The quote is not in the library's document")
    advice = _("The document was replaced or removed, or the quote was changed. Quote it anew.")
    doubt = 0.3

    def find(self, item: CheckInput) -> Iterator[Finding]:
        for quote, is_there in item.in_library.items():
            if not is_there:
                yield self.finding(quote)


class QuoteRepeats(Check):
    name = "quote-repeats"
    prose_only = True
    label = _("The quote is only the reference again")
    advice = _("Quote what a source says. A copy of the answer proves nothing.")
    doubt = 0.15

    def find(self, item: CheckInput) -> Iterator[Finding]:
        for quote in item.quotes:
            if quote not in item.in_library and repeats(quote, item.reference):
                yield self.finding(quote)


class PageUnreachable(Check):
    name = "page-unreachable"
    label = _("The page could not be read")
    advice = _("Open it yourself, and see that the quote is there.")
