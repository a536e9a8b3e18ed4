from collections.abc import Iterable, Mapping

from django.utils.translation import gettext as _

from benchwright.errors import Refused
from benchwright.text import is_web_url

MAX_EVIDENCES = 50


def clean_evidences(items: Iterable[Mapping[str, str]]) -> list[dict[str, str]]:
    """Evidence that a person entered: a quote, and the page that it is from if there is one."""
    entered = [(item.get("url", "").strip(), item.get("quote", "")) for item in items]
    evidences = [{"url": url, "quote": quote} for url, quote in entered if url or quote.strip()]
    if len(evidences) > MAX_EVIDENCES:
        raise Refused(_("Give at most %(most)d pieces of evidence.") % {"most": MAX_EVIDENCES})
    for number, evidence in enumerate(evidences, 1):
        if evidence["url"] and not is_web_url(evidence["url"]):
            message = _("The URL of evidence %(number)d must begin with http:// or https://.")
            raise Refused(message % {"number": number})
        if not evidence["quote"].strip():
            message = _("Evidence %(number)d needs a quote from its page.")
            raise Refused(message % {"number": number})
    return evidences
