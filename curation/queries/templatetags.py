"""Filters that name categories in the page's language, and find the user's words in a query."""

from django import template

from benchwright.models import Project
from curation.log_templates.finding import SplitText
from curation.log_templates.stored import templates_of
from curation.models import Category
from curation.queries.naming import (
    CategoryNames,
    description_in_page_language,
    group_name,
    in_page_language,
)

register = template.Library()
register.filter("description_in_page_language", description_in_page_language)
register.filter("group_name", group_name)


@register.filter
def entry_name(entry: Category) -> str:
    return in_page_language(entry.name, entry.label)


@register.filter
def category_in(name: str, project: Project | None) -> str:
    return _names_in(project).category(name) if project else name


@register.simple_tag
def category_path(project: Project | None, category: str, subcategory: str) -> str:
    if project:
        return _names_in(project).path(category, subcategory)
    return " / ".join(filter(None, [category, subcategory]))


@register.filter
def areas_in(areas: list[str], project: Project) -> list[str]:
    return [_names_in(project).area(area) for area in areas]


@register.filter
def split_in(question: str, project: Project | None) -> SplitText:
    """The project's templates are kept on it, so that a list reads them once."""
    if not project:
        return SplitText("", question, "")
    if "log_templates" not in vars(project):
        vars(project)["log_templates"] = templates_of(project)
    split: SplitText = vars(project)["log_templates"].split(question)
    return split


@register.filter
def user_words(question: str, project: Project | None) -> str:
    """For a list. An ellipsis stands for a template."""
    split = split_in(question, project)
    return f"{'… ' if split.opening else ''}{split.words}{' …' if split.ending else ''}"


def _names_in(project: Project) -> CategoryNames:
    """Kept on the request's project, so that a list reads the taxonomy once."""
    if "category_names" not in vars(project):
        vars(project)["category_names"] = CategoryNames(project)
    names: CategoryNames = vars(project)["category_names"]
    return names
