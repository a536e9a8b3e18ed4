"""Reading and storing a project's taxonomy."""

import json
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from rest_framework import serializers

from benchwright.api.fields import refuse_unknown
from benchwright.errors import Refused
from benchwright.models import Project
from curation.built_in_taxonomies import ALIGNBENCH, BUILT_IN, GENERAL
from curation.models import Category
from curation.sources.uploads import from_paths

BUILT_IN_CHOICES = [
    (GENERAL, gettext_lazy("General: a general assistant's traffic, in English and Chinese")),
    (ALIGNBENCH, gettext_lazy("AlignBench: its eight categories, for Chinese questions")),
]
TAXONOMY_METAVAR = "|".join([*BUILT_IN, "FILE"])


class SubcategorySerializer(serializers.Serializer[Category]):
    name = serializers.CharField(max_length=200)
    label = serializers.CharField(max_length=200, default="", allow_blank=True)  # type: ignore[assignment]
    description = serializers.CharField(default="", allow_blank=True)
    examples = serializers.ListField(child=serializers.CharField(), default=list)

    def to_internal_value(self, data: Any) -> Any:
        entry = super().to_internal_value(data)
        refuse_unknown(data, self.fields)
        return entry


class CategorySerializer(SubcategorySerializer):
    group = serializers.CharField(max_length=200, default="", allow_blank=True)
    subcategories = SubcategorySerializer(many=True, default=list)


class TaxonomySerializer(serializers.Serializer[None]):
    categories = CategorySerializer(many=True)


def parse_taxonomy(content: bytes, name: str) -> Any:
    try:
        taxonomy = json.loads(content)
        if not isinstance(taxonomy, dict):
            raise ValueError(_("it is not an object"))
        return taxonomy
    except (ValueError, RecursionError) as error:
        message = _("%(name)s is not a JSON taxonomy: %(cause)s.")
        raise Refused(message % {"name": name, "cause": error}) from None


def read_taxonomy(argument: str | None) -> Any:
    """From a command's argument: a built-in taxonomy's name as it is, or a file's JSON."""
    if argument is None or argument in BUILT_IN:
        return argument
    with from_paths([argument]) as (upload,):
        return parse_taxonomy(upload.file.read(), upload.name)


def built_in_taxonomy(name: str) -> Any:
    if name not in BUILT_IN:
        raise Refused(_("There is no built-in taxonomy “%(name)s”.") % {"name": name})
    return json.loads(BUILT_IN[name].read_bytes())


def store_taxonomy(project: Project, taxonomy: Any) -> None:
    serializer = TaxonomySerializer(data=taxonomy)
    if not serializer.is_valid():
        message = _("The taxonomy is not valid at %(problem)s")
        raise Refused(message % {"problem": _first_problem(serializer.errors, "taxonomy")})
    _store(project, None, serializer.validated_data["categories"])


def dump_taxonomy(project: Project) -> dict[str, Any]:
    top = project.categories.filter(parent=None).prefetch_related("subcategories")
    return {"categories": [CategorySerializer(category).data for category in top]}


def _store(project: Project, parent: Category | None, entries: list[dict[str, Any]]) -> None:
    names: set[str] = set()
    for entry in entries:
        if entry["name"] in names:
            raise Refused(_("The taxonomy names “%(name)s” twice.") % entry)
        names.add(entry["name"])
        children = entry.pop("subcategories", [])
        _store(project, project.categories.create(parent=parent, **entry), children)


def _first_problem(errors: Any, path: str) -> str:
    if isinstance(errors, str):
        return f"{path}: {errors}"
    entries = errors.items() if isinstance(errors, dict) else enumerate(errors)
    key, inner = next((key, inner) for key, inner in entries if inner)
    nameless = isinstance(inner, str) or key == "non_field_errors"
    return _first_problem(inner, path if nameless else f"{path}.{key}")
