from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from benchwright.chunks import chunked
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind
from curation import vectors
from curation.classify.classifier import Example, Label, Labeller
from curation.models import Origin, Query

MAX_EXAMPLES = 20_000


def work(lease: Lease) -> dict[str, Any]:
    """Label the queries that no file or person has labelled. Earlier guesses may change."""
    counts = lease.job.checkpoint
    counts.setdefault("classified", 0)
    targets = list(_unlabelled(lease).values_list("pk", "revision__question"))
    examples = _examples(lease) if targets else []
    if len({example.category for example in examples}) > 1:
        _label(lease, examples, targets)
    elif targets:
        lease.warn("There is no taxonomy and there are not two labels to learn from.")
    uncategorised = lease.project.queries.contenders().filter(revision__category="")
    return {**counts, "uncategorised": uncategorised.count()}


def _unlabelled(lease: Lease) -> QuerySet[Query]:
    queries = lease.project.queries.contenders()
    return queries.filter(touched=False, revision__category_origin__in=["", Origin.MODEL])


def _examples(lease: Lease) -> list[Example]:
    """The taxonomy's descriptions and examples, and the queries that people have labelled."""
    project = lease.project
    examples = [
        Example(text, *((entry.parent.name, entry.name) if entry.parent else (entry.name, "")))
        for entry in project.categories.select_related("parent")
        for text in [f"{entry.name} {entry.label} {entry.description}", *entry.examples]
    ]
    labelled = project.queries.filter(revision__category_origin__in=[Origin.FILE, Origin.PERSON])
    if examples:
        names = project.categories.filter(parent=None).values("name")
        if outside := labelled.exclude(revision__category__in=names).count():
            lease.warn(f"Queries with a label outside the taxonomy, which they keep: {outside}.")
        labelled = labelled.filter(revision__category__in=names)
    # Fingerprints are hashes, so this order samples evenly and is the same in each run.
    rows = labelled.order_by("fingerprint").values_list(
        "revision__question", "revision__category", "revision__subcategory"
    )
    return examples + [Example(*row) for row in rows[:MAX_EXAMPLES]]


def _label(lease: Lease, examples: list[Example], targets: list[tuple[int, str]]) -> None:
    texts = [example.text for example in examples] + [text for _id, text in targets]
    matrix = vectors.embed(lease, texts).vectors
    lease.begin("learning")
    labeller = Labeller(examples, matrix[: len(examples)])
    lease.begin("labelling", total=len(targets))
    for chunk in chunked(enumerate(targets, len(examples))):
        rows = [row for row, _target in chunk]
        labels = labeller.label([texts[row] for row in rows], matrix[rows])
        by_id = {target[0]: label for (_row, target), label in zip(chunk, labels, strict=True)}
        with lease.commit(advance=len(chunk)):
            # Read again: a person may have reached the query since.
            for query in _unlabelled(lease).filter(pk__in=by_id).select_related("revision"):
                lease.job.checkpoint["classified"] += _apply(query, by_id[query.pk])


def _apply(query: Query, label: Label) -> bool:
    old = query.current
    if (old.category, old.subcategory) == (label.category, label.subcategory):
        return False
    query.revise(
        Origin.MODEL,
        None,
        category=label.category,
        subcategory=label.subcategory,
        category_origin=Origin.MODEL,
        category_confidence=label.confidence,
    )
    return True


KIND = JobKind(
    "classify",
    _("Classify"),
    work,
    summary=_("Given a category: %(classified)d. Still without one: %(uncategorised)d."),
    phases={**vectors.PHASES, "learning": _("Learning"), "labelling": _("Labelling")},
)
