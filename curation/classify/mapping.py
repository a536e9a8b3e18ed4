"""Mapping a log's own labels onto the taxonomy, or clearing them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Sum
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.database.locks import lock_project
from benchwright.errors import NotFound
from benchwright.jobs.actions import require_idle
from benchwright.models import Project, Role
from curation.classify.editing import find_category
from curation.classify.suggesting import Candidate, Target, suggest
from curation.models import LabelMapping, Reason
from curation.queries.label_mapping import (
    apply_mapping,
    labelled_with,
    mappings_in_force,
    take_back,
)

# Other apps add functions to call with the project, a label, and the name that it is mapped to.
MAPPING_FOLLOWERS: set[Callable[[Project, str, str], None]] = set()


@dataclass(frozen=True)
class LogLabel:
    label: str
    # Those that have the label now.
    queries: int
    mapped_to: Target | None
    suggestion: Target | None


@dataclass(frozen=True)
class Mapped:
    relabelled: int
    # Those that people have worked on, and people's labels that would have been cleared.
    left_alone: int


def labels_outside(project: Project) -> list[str]:
    """The labels that the taxonomy lacks, and that nobody has mapped. None without a taxonomy."""
    if not project.categories.exists():
        return []
    return sorted(_count_outside(project).keys() - mappings_in_force(project).keys())


def log_labels(project: Project) -> list[LogLabel]:
    """The labels that the taxonomy lacks, the commonest first, and then those mapped already."""
    counts = _count_outside(project)
    targets = {
        label: Target(mapping.category, mapping.subcategory)
        for label, mapping in mappings_in_force(project).items()
    }
    candidates = candidates_of(project)
    labels = [
        LogLabel(label, counts.get(label, 0), targets.get(label), suggest(label, candidates))
        for label in counts.keys() | targets.keys()
    ]
    return sorted(labels, key=lambda each: (each.mapped_to is not None, -each.queries, each.label))


def candidates_of(project: Project) -> list[Candidate]:
    """Each category, followed by its subcategories."""
    candidates = []
    for entry in project.categories.filter(parent=None).prefetch_related("subcategories"):
        candidates.append(Candidate(Target(entry.name), [entry.name, entry.label]))
        candidates += [
            Candidate(Target(entry.name, child.name), [child.name, child.label])
            for child in entry.subcategories.all()
        ]
    return candidates


@transaction.atomic
def map_labels(actor: Actor, project: Project, choices: Mapping[str, Target | None]) -> Mapped:
    """Relabel the queries, and those of later logs. None takes a label's mapping back."""
    lock_project(project)
    require(actor, project, Role.CURATOR)
    # A running stage holds the old labels in memory.
    require_idle(project)
    known = _count_outside(project).keys() | mappings_in_force(project).keys()
    relabelled = 0
    left_alone = 0
    for label, target in choices.items():
        if label not in known:
            message = _("“%(name)s” is not one of the labels outside the taxonomy.")
            raise NotFound(message % {"name": label})
        if target is None:
            relabelled += _forget(actor, project, label)
        else:
            relabelled += _map(actor, project, label, target)
            left_alone += labelled_with(project.queries.all(), label).count()
    return Mapped(relabelled, left_alone)


def _map(actor: Actor, project: Project, label: str, target: Target) -> int:
    entry = find_category(project, *target) if any(target) else None
    mapping, created = LabelMapping.objects.get_or_create(
        project=project, label=label, defaults=target._asdict()
    )
    if not created and Target(mapping.category, mapping.subcategory) != target:
        take_back(mapping)
        mapping.category = target.category
        mapping.subcategory = target.subcategory
        mapping.save()
    count = apply_mapping(mapping, project.queries.all())
    if entry:
        for follow in MAPPING_FOLLOWERS:
            follow(project, label, entry.name)
    category = entry.pk if entry else None
    audit(actor, project, "taxonomy.map", mapping=mapping.pk, category=category, count=count)
    return count


def _forget(actor: Actor, project: Project, label: str) -> int:
    mapping = project.label_mappings.filter(label=label).first()
    if mapping is None:
        return 0
    count = take_back(mapping)
    audit(actor, project, "taxonomy.unmap", mapping=mapping.pk, count=count)
    mapping.delete()
    return count


def _count_outside(project: Project) -> dict[str, int]:
    categories = project.categories.filter(parent=None).values("name")
    tallies = project.tallies.filter(size__gt=0).exclude(dropped=Reason.ERASED)
    outside = tallies.exclude(category="").exclude(category__in=categories)
    return dict(outside.values_list("category").annotate(Sum("size")))
