"""The taxonomies that come with the product, and recognising one that a project has edited."""

import json
from collections.abc import Iterable
from functools import cache

from benchwright.home import FIXTURES

ALIGNBENCH = "alignbench"
GENERAL = "general"
BUILT_IN = {name: FIXTURES / "taxonomies" / f"{name}.json" for name in (GENERAL, ALIGNBENCH)}


@cache
def categories_of(name: str) -> frozenset[str]:
    categories = json.loads(BUILT_IN[name].read_bytes())["categories"]
    return frozenset(category["name"] for category in categories)


def is_based_on(name: str, categories: Iterable[str]) -> bool:
    """Whether a taxonomy is that built-in one, perhaps with a few categories changed."""
    own = set(categories)
    built_in = categories_of(name)
    return 2 * len(own & built_in) > max(len(own), len(built_in))


@cache
def general_rubric() -> str:
    return BUILT_IN[GENERAL].with_suffix(".rubric.toml").read_text("utf-8")
