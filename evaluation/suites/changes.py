"""How each score has changed since the last edition, and why that need not be the model's own."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from evaluation.models import Edition, Run
from evaluation.suites.caveats import Caveat
from evaluation.suites.combining import (
    Ability,
    PartReport,
    PartRow,
    is_partial,
    scored_share,
)

# Two scores rest on other items if their numbers differ by more than this share of the release.
_COVERAGE_GAP = 0.05
_MODEL_SETTINGS = ("temperature", "own_temperature", "samples", "max_tokens")


def add_changes(abilities: Sequence[Ability], last: Edition | None) -> None:
    """Fill in an ability's `basis_changed` and `caveats`, and a row's `change` and `caveats`."""
    earlier = {ability["name"]: ability for ability in last.report["abilities"]} if last else {}
    runs = _runs_of([*abilities, *earlier.values()])
    for ability in abilities:
        if ability["name"] in earlier:
            _compare(earlier[ability["name"]], ability, runs)
        ability["basis_changed"] = bool(ability["caveats"])


def _compare(old: Ability, new: Ability, runs: Mapping[int, Run]) -> None:
    if _benchmarks(old) != _benchmarks(new):
        new["caveats"] = [Caveat.PARTS.value]
        return
    pairs = list(zip(_in_order(old), _in_order(new), strict=True))
    # An imported file differs whenever a score does, and is still of the same benchmark.
    if new["scale"] == "agentbench":
        pairs = []
    shared = {caveat for pair in pairs for caveat in _part_caveats(*pair, runs)}
    new["caveats"] = _listed(shared)
    if old["scale"] != new["scale"]:
        return
    scores = {row["model"]: row["overall"] for row in old["models"]}
    for row in new["models"]:
        model = row["model"]
        earlier_score = scores.get(model)
        if row["overall"] is None or earlier_score is None:
            continue
        row["change"] = round(row["overall"] - earlier_score, 4)
        caveats = set(shared)
        for old_part, new_part in pairs:
            caveats.update(_row_caveats(_row_of(old_part, model), _row_of(new_part, model), runs))
        row["caveats"] = _listed(caveats)


def _part_caveats(old: PartReport, new: PartReport, runs: Mapping[int, Run]) -> Iterator[Caveat]:
    # The hash covers the taxonomy too, and with it the weight of each category.
    if old["source"]["sha256"] != new["source"]["sha256"]:
        yield Caveat.RELEASE
    if not old["models"] or not new["models"]:
        return
    if old["source"]["judge"] != new["source"]["judge"]:
        yield Caveat.JUDGE
    elif old["source"]["prompt"] != new["source"]["prompt"]:
        yield Caveat.PROMPT
    elif new["source"]["judge"] and _pin(old, runs) != _pin(new, runs):
        yield Caveat.JUDGE_SETTINGS


def _row_caveats(old: PartRow, new: PartRow, runs: Mapping[int, Run]) -> Iterator[Caveat]:
    gap = abs(scored_share(old) - scored_share(new))
    if is_partial(old) or is_partial(new) or gap > _COVERAGE_GAP:
        yield Caveat.COVERAGE
    old_run = runs.get(old["run"] or 0)
    new_run = runs.get(new["run"] or 0)
    # An edition with no count of failures left them out of its scores.
    if "failed" not in old and (new["failed"] or (old_run and old_run.failed)):
        yield Caveat.FAILURES
    if old["scored_as"] != new["scored_as"]:
        yield Caveat.WAY
    elif old_run and new_run and _model_settings(old_run) != _model_settings(new_run):
        yield Caveat.MODEL_SETTINGS


def _runs_of(abilities: Sequence[Ability]) -> dict[int, Run]:
    parts = [part for ability in abilities for part in ability["parts"]]
    ids = {row["run"] for part in parts for row in part["models"] if row["run"]}
    return Run.objects.select_related("board").in_bulk(ids)


def _pin(part: PartReport, runs: Mapping[int, Run]) -> str:
    """All of a part's runs are on one board. Recorded ratings have neither."""
    run = runs.get(part["models"][0]["run"] or 0)
    return run.board.pin if run else ""


def _model_settings(run: Run) -> list[Any]:
    return [run.settings.get(name) for name in _MODEL_SETTINGS]


def _in_order(ability: Ability) -> list[PartReport]:
    return sorted(
        ability["parts"], key=lambda part: (part["source"]["benchmark"], part["source"]["sha256"])
    )


def _benchmarks(ability: Ability) -> list[str]:
    return [part["source"]["benchmark"] for part in _in_order(ability)]


def _row_of(part: PartReport, model: str) -> PartRow:
    return next(row for row in part["models"] if row["model"] == model)


def _listed(caveats: set[Caveat]) -> list[str]:
    return [caveat.value for caveat in Caveat if caveat in caveats]
