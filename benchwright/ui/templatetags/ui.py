from collections.abc import Iterable, Mapping
from typing import Any

from django import template
from django.http import HttpRequest
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from benchwright.models import Project
from benchwright.notices import Notice, worded
from benchwright.text import is_chinese, is_web_url, money
from benchwright.ui import navigation
from benchwright.ui.pages import actor_of

register = template.Library()
# A notice words itself. This is for use before a filter that would make plain text of it.
register.filter("worded", worded)
register.filter("is_web_url", is_web_url)
register.filter("money", money)

# The splits, and the checks of the Status page.
_NAMES: dict[str, str] = {
    name: name
    for name in (
        Notice("test"),
        Notice("dev"),
        Notice("private"),
        Notice("database"),
        Notice("migrations"),
        Notice("workers"),
        Notice("jobs"),
        Notice("broker"),
        Notice("disk"),
        Notice("clock"),
        Notice("proxy"),
        Notice("models"),
        Notice("sandbox"),
        Notice("backups"),
    )
}


@register.filter
def translated_name(name: str) -> str:
    """For an identifier that serves as its own label in English."""
    return _NAMES.get(name, name)


@register.simple_tag
def navigation_of(request: HttpRequest, project: Project, path: str = "") -> dict[str, Any]:
    """For the page that was asked for, unless another's address is given."""
    path = path or request.get_full_path()
    sections = navigation.sections_for(actor_of(request), project, path)
    current = next((section for section in sections if section.is_current), None)
    tab = current and next(link for link in current.tabs if link.is_current)
    return {"sections": sections, "current": current, "tab": tab}


@register.filter
def duration(seconds: int) -> str:
    if seconds < 90:
        return _("%(count)d s") % {"count": seconds}
    if seconds < 90 * 60:
        return _("%(count)d min") % {"count": round(seconds / 60)}
    if seconds < 48 * 3600:
        return _("%(count)d h") % {"count": round(seconds / 3600)}
    return _("%(count)d days") % {"count": round(seconds / 86400)}


@register.filter
def percent_of(part: float, whole: float) -> str:
    """A length for an SVG bar. Text, so that no locale writes it with a comma."""
    return f"{100 * part / whole if whole else 0:.2f}%"


@register.filter
def percent(share: float) -> str:
    return f"{share:.0%}"


@register.filter
def language_of(text: str) -> str:
    """For the `lang` attribute, which picks the font and the screen reader's voice."""
    return "zh-Hans" if is_chinese(text[:500]) else "en"


@register.filter
def entries(mapping: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """For keys that are data: in a template, `mapping.items` finds a key named "items" first."""
    return list(mapping.items())


@register.filter
def has_markup(text: str) -> bool:
    # Imported here, so that commands do not load the Markdown libraries.
    from benchwright.ui import markup

    return markup.has_markup(text)


@register.filter
def markdown(text: str) -> SafeString:
    from benchwright.ui import markup

    return SafeString(markup.to_html(text))


@register.filter
def marked(text: str, marks: Iterable[list[int]]) -> list[tuple[str, bool]]:
    """The text in spans, marked or not, with the long stretches between the marks cut short."""
    spans = []
    at = 0
    for start, end in sorted(marks):
        if end > at:
            spans += [(text[at : max(at, start)], False), (text[max(at, start) : end], True)]
            at = end
    spans.append((text[at:], False))
    return [
        (f"{words[:30]} […] {words[-30:]}" if len(words) > 90 and not mark else words, mark)
        for words, mark in spans
    ]


@register.filter
def value_of(mapping: Mapping[str, str] | None, key: str) -> str:
    return (mapping or {}).get(key, "")


@register.filter
def abridged(changes: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """A diff, with the long stretches between its changes cut short."""
    if len(changes) <= 1:
        return changes
    shortened = []
    for kind, text in changes:
        if kind == "same" and len(text) > 200:
            text = f"{text[:60]} […] {text[-60:]}"
        shortened.append((kind, text))
    return shortened
