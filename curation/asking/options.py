"""The options of every stage that calls models."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any

from django.utils.translation import gettext as _

from benchwright.errors import Refused
from benchwright.models import LanguageModel

ASKING_OPTIONS = ("sample", "budget", "retry")


def asking_options(
    models: Iterable[LanguageModel],
    *,
    sample: int | None = None,
    budget: float | None = None,
    retry: bool = False,
) -> dict[str, Any]:
    if budget is not None:
        if not 0 <= budget < math.inf:
            raise Refused(_("A budget is an amount of 0 or more."))
        if unpriced := [model.name for model in models if model.cost(0, 0) is None]:
            message = _("A budget needs prices, and %(name)s has none; an administrator sets them.")
            raise Refused(message % {"name": unpriced[0]})
    return {"sample": sample, "budget": budget, "retry": retry}


def commonest(obstacles: Iterable[str]) -> str:
    counts = Counter(obstacles).most_common()
    causes = [f"{count} because {why}" for why, count in counts[:3]]
    others = sum(count for _why, count in counts[3:])
    return "; ".join(causes + [f"{others} for other reasons"] * bool(others))
