"""The checks on a reference's evidence."""

from collections.abc import Iterator

from django.utils.translation import gettext_lazy as _

from annotation.checks.base import Check, CheckInput
from benchwright.text import is_web_url
from curation.models import Finding


class EvidenceConflict(Check):
    name = "evidence-conflict"
    label = _("The evidence says otherwise")
    advice = _("Correct the reference, or quote a source that agrees with it.")

    def find(self, item: CheckInput) -> Iterator[Finding]:
        if not item.support:
            return
        for conflict in item.support.conflicts:
            note = " · ".join(conflict.quoted_instead)
            yield self.finding_at(item.reference, [conflict.span], note)


class EvidenceWeak(Check):
    name = "evidence-weak"
    label = _("The quotes do not back the reference")
    advice = _("Quote the words that say this, or take the claim out.")

    def find(self, item: CheckInput) -> Iterator[Finding]:
        spans = item.support.unsupported_spans() if item.support else []
        if spans:
            yield self.finding_at(item.reference, spans)
        elif item.evidences and not item.quotes:
            yield self.finding()


class EvidenceMissing(Check):
    name = "evidence-missing"
    label = _("Evidence is missing")
    advice = _("This category needs at least one quote.")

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
            if url and not is_web_url(url):
                yield self.finding(url)


class QuoteNotFound(Check):
    name = "quote-not-found"
    label = _("The quote is not on its page")
    advice = _("Copy the page's own words, and mark what you leave out with an ellipsis.")


class PageUnreachable(Check):
    name = "page-unreachable"
    label = _("The page could not be read")
    advice = _("Open it yourself, and see that the quote is there.")
