import json
from argparse import ArgumentParser
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from benchwright.models import Project
from benchwright.ui.forms import TextArea
from curation.classify.taxonomy import BUILT_IN
from curation.models import Category
from curation.queries.categories import category_names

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
        choices = self.choices = [("", "—")]
        for name in self.names:
            choices.append((label_value(name), name))
            choices += [
                (label_value(name, entry.name), f"{name} / {entry.name}")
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


class CategoryForm(forms.Form):
    name = forms.CharField(label=_("Name"), help_text=_("Queries follow a new name."))
    label = forms.CharField(label=_("English label"), required=False, max_length=200)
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
        choices=[("", "—"), *((name, name) for name in BUILT_IN)],
        required=False,
    )
