"""What a reader must know of a report's figures, for the page, the files and the command."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from django.db import models
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from benchwright.notices import Notice
from evaluation.models import Edition
from evaluation.suites.combining import Ability, AbilityRow, PartRow, is_partial, item_count


class Caveat(models.TextChoices):
    """What differs from the last edition, besides the model."""

    PARTS = "parts", gettext_lazy("other benchmarks")
    RELEASE = "release", gettext_lazy("another version of a benchmark")
    JUDGE = "judge", gettext_lazy("another judge")
    PROMPT = "prompt", gettext_lazy("another prompt or other marking rules")
    JUDGE_SETTINGS = "judge-settings", gettext_lazy("other settings or rules of the judge")
    FAILURES = "failures", gettext_lazy("failed answers that the last edition left out")
    COVERAGE = "coverage", gettext_lazy("a score on only some of the items")
    WAY = "way", gettext_lazy("a best score under another of its names")
    MODEL_SETTINGS = "model-settings", gettext_lazy("another temperature, cap or number of samples")


def has_doubtful_change(row: AbilityRow, ability: Ability) -> bool:
    """An edition of 0.1.0 has no caveats, only `basis_changed`."""
    return row["change"] is not None and bool(row.get("caveats") or ability["basis_changed"])


def change_notes(ability: Ability) -> Iterator[str]:
    shared = ability.get("caveats", [])
    if Caveat.PARTS in shared:
        yield _("Its benchmarks are not those of the last edition, so no change is given.")
    elif shared:
        message = _("A change need not be the model's own, because of %(reasons)s.")
        yield message % {"reasons": _labels(shared)}
    elif ability["basis_changed"]:
        yield _(
            "A release, judge or prompt is not that of the last edition, so a change need not be "
            "the model's own."
        )
    models_by_reasons = defaultdict(list)
    for row in ability["models"]:
        own = [caveat for caveat in row.get("caveats", []) if caveat not in shared]
        if own:
            models_by_reasons[_labels(own)].append(row["model"])
    for reasons, names in models_by_reasons.items():
        message = _("The change of %(names)s need not be the model's own, because of %(reasons)s.")
        yield message % {"names": ", ".join(names), "reasons": reasons}


def partial_warning(rows: Sequence[PartRow]) -> str:
    return Notice(
        "No tier for these, which have too few items scored or lack a category: %(names)s.",
        names=_with_counts(rows),
    )


def edition_notes(edition: Edition) -> Iterator[str]:
    """Warnings that today's rules would add to an edition, which itself never changes."""
    for ability in edition.report["abilities"]:
        if ability["scale"] == "agentbench":
            continue
        for part in ability["parts"]:
            unmarked = [row for row in part["models"] if row["complete"] and is_partial(row)]
            if unmarked:
                message = _(
                    "In %(part)s, these have too few items scored or lack a category, which this "
                    "edition does not mark: %(names)s."
                )
                yield message % {"part": part["title"], "names": _with_counts(unmarked)}


def _with_counts(rows: Sequence[PartRow]) -> str:
    return ", ".join(f"{row['model']} ({row['scored']:,}/{item_count(row):,})" for row in rows)


def _labels(caveats: Sequence[str]) -> str:
    return "; ".join(str(Caveat(caveat).label) for caveat in caveats)
