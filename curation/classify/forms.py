import json
from argparse import ArgumentParser
from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from benchwright.models import Project
from benchwright.text import digest
from benchwright.ui.forms import TextArea
from curation.classify.mapping import LogLabel
from curation.classify.suggesting import Target
from curation.classify.taxonomy import BUILT_IN_CHOICES
from curation.models import Category
from curation.queries.categories import category_names
from curation.queries.naming import CategoryNames

LABEL_OPTIONS = ("category", "subcategory", "create")


def add_label_arguments(parser: ArgumentParser) -> None:
    """A command's counterpart of `LabelForm`."""
    parser.add_argument("--category", required=True, metavar="NAME")
    parser.add_argument("--subcategory", default="", metavar="NAME")
    parser.add_argument("--create", action="store_true", help="add the category to the taxonomy")


def label_value(category: str, subcategory: str = "") -> str:
    return json.dumps([category, subcategory], ensure_ascii=False)


class LabelForm(forms.Form):
    """Gives `category`, `subcategory`, and whether to `create` the category."""

    label = forms.ChoiceField(label=_("Category"), required=False)
    new = forms.CharField(label=_("Or a new category"), required=False)

    def __init__(self, project: Project, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.names = category_names(project)
        entries = list(project.categories.select_related("parent"))
        shown = self.shown = CategoryNames(project)
        choices = self.choices = [("", "—")]
        for name in self.names:
            choices.append((label_value(name), shown.category(name)))
            choices += [
                (label_value(name, entry.name), shown.path(name, entry.name))
                for entry in entries
                if entry.parent and entry.parent.name == name
            ]
        field = self.fields["label"]
        assert isinstance(field, forms.ChoiceField)
        field.choices = choices

    def clean(self) -> dict[str, Any]:
        if new := self.cleaned_data.get("new"):
            return {"category": new, "subcategory": "", "create": True}
        category, subcategory = json.loads(self.cleaned_data.get("label") or label_value(""))
        return {"category": category, "subcategory": subcategory, "create": False}


class MappingForm(forms.Form):
    """A menu for each of the log's labels, with its mapping or else its suggestion chosen."""

    def __init__(
        self, project: Project, labels: Sequence[LogLabel], targets: Sequence[Target], **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.labels = labels
        names = CategoryNames(project)
        choices = [
            ("", _("Keep the label")),
            (label_value(""), _("Clear it, and let the classifier choose")),
            *((label_value(*target), names.path(*target)) for target in targets),
        ]
        for each in labels:
            chosen = each.mapped_to or each.suggestion
            if chosen and chosen not in targets:
                # Its subcategory was deleted.
                chosen = Target(chosen.category)
            self.fields[self.field_name(each.label)] = forms.ChoiceField(
                choices=choices, required=False, initial=label_value(*chosen) if chosen else ""
            )

    @staticmethod
    def field_name(label: str) -> str:
        return f"label-{digest(label)}"

    def rows(self) -> list[tuple[LogLabel, forms.BoundField]]:
        return [(each, self[self.field_name(each.label)]) for each in self.labels]

    def changes(self) -> dict[str, Target | None]:
        changes = {}
        for each in self.labels:
            value = self.cleaned_data[self.field_name(each.label)]
            target = Target(*json.loads(value)) if value else None
            if target != each.mapped_to:
                changes[each.label] = target
        return changes


class CategoryForm(forms.Form):
    name = forms.CharField(label=_("Name"), help_text=_("Queries follow a new name."))
    label = forms.CharField(
        label=_("Name in the other language"),
        help_text=_("English or Chinese. Pages show the one in their own language."),
        required=False,
        max_length=200,
    )
    group = forms.CharField(label=_("Group"), required=False, max_length=200)
    description = TextArea(label=_("Description"), required=False)
    examples = TextArea(
        label=_("Examples"),
        required=False,
        rows=6,
        help_text=_(
            "Questions that belong here, one on each line. The classifier learns from them."
        ),
    )

    def __init__(self, entry: Category, **kwargs: Any) -> None:
        self._examples = {" ".join(example.split("\n")): example for example in entry.examples}
        initial = {name: getattr(entry, name) for name in self.base_fields}
        super().__init__(initial={**initial, "examples": "\n".join(self._examples)}, **kwargs)
        if entry.parent:
            del self.fields["group"]

    def clean_examples(self) -> list[str]:
        # An example of several lines, from a file, keeps them unless it is edited.
        lines = self.cleaned_data["examples"].split("\n")
        return [self._examples.get(line, line.strip()) for line in lines if line.strip()]


class LoadForm(forms.Form):
    file = forms.FileField(label=_("A taxonomy file, in JSON"), required=False)
    taxonomy = forms.ChoiceField(
        label=_("Or a built-in one"),
        choices=[("", "—"), *BUILT_IN_CHOICES],
        required=False,
    )
