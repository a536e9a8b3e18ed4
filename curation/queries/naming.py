"""Categories and groups as a page names them. What is stored, hashed and exported is unchanged."""

from django.utils.translation import get_language

from benchwright.models import Project
from benchwright.text import is_chinese

# The groups of the built-in taxonomies. Any other is shown as it was typed.
_CHINESE_GROUPS = {"knowledge": "知识", "reasoning": "推理", "language": "语言"}


def in_page_language(name: str, label: str) -> str:
    """An entry's label if only that is in the page's language, and else its name."""
    chinese = _is_chinese_page()
    if label and is_chinese(label) == chinese and is_chinese(name) != chinese:
        return label
    return name


def description_in_page_language(description: str) -> str:
    """Half of one that is in English and then in Chinese, as the built-in ones are. Else all."""
    english, stop, chinese = description.rpartition(". ")
    if not stop or is_chinese(english) or not is_chinese(chinese):
        return description
    return chinese if _is_chinese_page() else f"{english}."


def group_name(group: str) -> str:
    return _CHINESE_GROUPS.get(group, group) if _is_chinese_page() else group


class CategoryNames:
    """Reads the taxonomy once. A name that it lacks is shown as it is."""

    def __init__(self, project: Project) -> None:
        rows = project.categories.values_list("parent__name", "name", "label")
        self._labels = {(parent or "", name): label for parent, name, label in rows}

    def category(self, name: str) -> str:
        return in_page_language(name, self._labels.get(("", name), ""))

    def area(self, name: str) -> str:
        """A category or a subcategory, where its parent is not known."""
        labels = (label for (_, entry), label in self._labels.items() if entry == name)
        return in_page_language(name, next(labels, ""))

    def path(self, category: str, subcategory: str = "") -> str:
        if not subcategory:
            return self.category(category)
        inner = in_page_language(subcategory, self._labels.get((category, subcategory), ""))
        return f"{self.category(category)} / {inner}"


def _is_chinese_page() -> bool:
    return (get_language() or "").startswith("zh")
