"""The classify job: learn from labels and descriptions, label the rest, and measure accuracy."""

from collections import Counter, defaultdict
from statistics import median_low
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from benchwright.chunks import chunked
from benchwright.database.bulk import among
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind, Queue
from benchwright.models import Project
from benchwright.notices import Notice
from benchwright.text import digest
from curation import vectors
from curation.classify.classifier import Example, Label, Labeller, cross_validate
from curation.classify.mapping import labels_outside
from curation.dedup.folding import exact_key
from curation.log_templates.finding import Templates
from curation.log_templates.stored import find_templates
from curation.models import Origin, Query, Revision
from curation.queries.subjects import subjects_of

MAX_EXAMPLES = 20_000
# A category may always have this many examples from labelled topics.
_MIN_TOPIC_EXAMPLES = 20
# Fewer labels say nothing about accuracy, and more would only take longer.
MIN_TESTED = 10
MAX_TESTED = 2000


def work(lease: Lease) -> dict[str, Any]:
    """Label the queries that no file or person has labelled. Earlier guesses may change."""
    counts = lease.job.checkpoint
    counts.setdefault("classified", 0)
    templates = find_templates(lease)
    targets = list(subjects_of(_unlabelled(lease), templates).items())
    described = _descriptions(lease.project)
    one_by_one, by_topic = _labelled_examples(lease, described, templates)
    examples = [*described, *one_by_one, *by_topic][: len(described) + MAX_EXAMPLES]
    can_learn = len({example.category for example in examples}) > 1
    if targets and can_learn:
        _label(lease, examples, targets)
    elif targets:
        lease.warn(Notice("There is no taxonomy and there are not two labels to learn from."))
    tested = one_by_one[:MAX_TESTED] if can_learn and len(one_by_one) >= MIN_TESTED else []
    uncategorised = lease.project.queries.contenders().filter(revision__category="")
    return {
        **counts,
        "uncategorised": uncategorised.count(),
        **_accuracy(lease, tested, described + by_topic[:MAX_TESTED]),
    }


def _unlabelled(lease: Lease) -> QuerySet[Query]:
    queries = lease.project.queries.contenders()
    return queries.filter(touched=False, revision__category_origin__in=["", Origin.MODEL])


def _descriptions(project: Project) -> list[Example]:
    examples = []
    for entry in project.categories.select_related("parent"):
        for text in [f"{entry.name} {entry.label} {entry.description}", *entry.examples]:
            if entry.parent:
                examples.append(Example(text, entry.parent.name, entry.name))
            else:
                examples.append(Example(text, entry.name))
    return examples


def _labelled_examples(
    lease: Lease, described: list[Example], templates: Templates
) -> tuple[list[Example], list[Example]]:
    """What a file or a person gave to single queries, and what a person gave to whole topics."""
    project = lease.project
    labelled = project.queries.filter(revision__category_origin__in=[Origin.FILE, Origin.PERSON])
    labelled = labelled.exclude(revision__category="").exclude(revision__question="")
    if described:
        names = project.categories.filter(parent=None).values("name")
        outside = labelled.filter(revision__category__in=among(labels_outside(project))).count()
        if outside:
            lease.warn(
                Notice(
                    "Queries with a label outside the taxonomy, which they keep: %(count)s. Map "
                    "or clear them under “The log's labels”, or with `taxonomy map`.",
                    count=outside,
                )
            )
        labelled = labelled.filter(revision__category__in=names)
    # People's labels come first. Fingerprints are hashes, so they sample evenly and repeatably.
    labelled = labelled.order_by("-revision__category_origin", "fingerprint")
    rows = labelled.values_list(
        *("duplicate_of", "pk", "revision__category_confidence"),
        *("revision__category", "revision__subcategory"),
    )[: 2 * MAX_EXAMPLES]
    sample = project.queries.filter(pk__in=among([pk for _kept, pk, *_labels in rows]))
    subjects = subjects_of(sample, templates)
    one_by_one: list[Example] = []
    by_topic: list[Example] = []
    # A duplicate in another fold would give the answer away.
    seen: set[object] = set()
    for kept, pk, confidence, category, subcategory in rows:
        question = subjects[pk]
        keys = {kept or pk, exact_key(question)}
        if not seen.isdisjoint(keys):
            continue
        seen |= keys
        # Of these labels, only one that was given to a whole topic has a confidence.
        examples = one_by_one if confidence is None else by_topic
        examples.append(Example(question, category, subcategory))
    return one_by_one, _capped(by_topic, one_by_one + described)


def _capped(by_topic: list[Example], others: list[Example]) -> list[Example]:
    """One large topic must not outweigh all that is known of the other categories."""
    sizes = Counter(example.category for example in by_topic + others)
    most = max(_MIN_TOPIC_EXAMPLES, median_low(sizes.values() or [0]))
    taken = Counter[str]()
    kept = []
    for example in by_topic:
        taken[example.category] += 1
        if taken[example.category] <= most:
            kept.append(example)
    return kept


def _accuracy(lease: Lease, tested: list[Example], others: list[Example]) -> dict[str, Any]:
    if not tested:
        return {"accuracy": None, "tested": 0, "categories": {}}
    # The folds go by the words alone, so the figure does not move with the rows' ids or template.
    tested = sorted(tested, key=lambda example: digest(example.text))
    examples = tested + others
    matrix = vectors.embed(lease, [example.text for example in examples], throughout=True)
    lease.begin("testing")
    right = cross_validate(examples, matrix, range(len(tested)))
    labels = Counter(example.category for example in tested)
    found = Counter(example.category for example, hit in zip(tested, right, strict=True) if hit)
    return {
        "accuracy": round(sum(right) / len(right), 3),
        "tested": len(tested),
        "categories": {name: {"tested": n, "right": found[name]} for name, n in labels.items()},
    }


def _label(lease: Lease, examples: list[Example], targets: list[tuple[int, str]]) -> None:
    texts = [example.text for example in examples] + [text for _id, text in targets]
    vectors.store_missing(lease, texts, throughout=True)
    lease.begin("learning")
    labeller = Labeller(examples, vectors.read(lease, texts[: len(examples)], throughout=True))
    lease.begin("labelling", total=len(targets))
    for chunk in map(dict, chunked(targets)):
        part = list(chunk.values())
        labels = labeller.label(part, vectors.read(lease, part, throughout=True))
        by_id = dict(zip(chunk, labels, strict=True))
        with lease.commit(advance=len(chunk)):
            # Read again: a person may have reached the query since.
            queries = _unlabelled(lease).filter(pk__in=by_id).select_related("revision")
            lease.job.checkpoint["classified"] += _apply(list(queries), by_id)


def _apply(queries: list[Query], labels: dict[int, Label]) -> int:
    changed = 0
    unchanged = defaultdict(list)
    for query in queries:
        old = query.current
        label = labels[query.pk]
        if (old.category, old.subcategory) != (label.category, label.subcategory):
            changed += 1
            query.revise(
                Origin.MODEL,
                None,
                category=label.category,
                subcategory=label.subcategory,
                category_origin=Origin.MODEL,
                category_confidence=label.confidence,
            )
        elif old.category_confidence != label.confidence:
            unchanged[label.confidence].append(old.pk)
    # A new confidence is no change of content, so it makes no revision.
    for confidence, revisions in unchanged.items():
        Revision.objects.filter(pk__in=revisions).update(category_confidence=confidence)
    return changed


KIND = JobKind(
    "classify",
    _("Classify"),
    work,
    summary=_("Given a category: %(classified)d. Still without one: %(uncategorised)d."),
    phases={
        **vectors.PHASES,
        "learning": _("Learning"),
        "labelling": _("Labelling"),
        "testing": _("Measuring accuracy"),
    },
    queue=Queue.EMBEDDING,
)
