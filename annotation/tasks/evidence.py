from collections.abc import Iterable, Mapping

from django.utils.translation import gettext as _

from benchwright.errors import Refused

MAX_EVIDENCES = 50


def clean_evidences(
    items: Iterable[Mapping[str, str]], strict: bool = True
) -> list[dict[str, str]]:
    """Evidence that a person entered: a quote, and the page that it is from if there is one."""
    entered = [(item.get("url", "").strip(), item.get("quote", "")) for item in items]
    evidences = [{"url": url, "quote": quote} for url, quote in entered if url or quote.strip()]
    if strict and len(evidences) > MAX_EVIDENCES:
        raise Refused(_("Give at most %(most)d pieces of evidence.") % {"most": MAX_EVIDENCES})
    for number, evidence in enumerate(evidences, 1):
        if strict and not evidence["quote"].strip():
            message = _("Evidence %(number)d needs a quote from its page.")
            raise Refused(message % {"number": number})
    return evidences[:MAX_EVIDENCES]
