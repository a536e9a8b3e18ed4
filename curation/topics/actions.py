"""Summaries of a project's topics, and labelling, dropping or restoring all of one's queries."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Count, Q, QuerySet, Sum
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from benchwright.access import Actor
from benchwright.errors import NotFound
from benchwright.models import Project
from benchwright.notices import Notice
from curation.classify.labelling import Labelled, label_queries
from curation.models import Drop, Placing, Query, Reason, Topic
from curation.queries.actions import drop_queries, restore_queries

# Below this, the topic is pointed out. Set by eye, on URS with the built-in taxonomy.
POOR_FIT = 0.25


@dataclass
class Summary:
    topic: Topic
    size: int = 0
    kept: int = 0
    # The kept queries, and those that were merged into them.
    asked: int = 0
    # Of the kept queries, the largest first. The uncategorised are under "".
    categories: dict[str, int] = field(default_factory=dict)
    # The largest share that one category holds, with a guess counted by how sure it is.
    fit: float = 0
    poor_fit: bool = False

    @property
    def category(self) -> str:
        return next(iter(self.categories), "")


def find_topic(project: Project, topic_id: int) -> Topic:
    topic = project.topics.filter(pk=topic_id, ready=True).first()
    if topic is None:
        message = _("This project has no topic %(id)d; each run makes new ones.")
        raise NotFound(message % {"id": topic_id})
    return topic


def queries_in(topic: Topic) -> QuerySet[Query]:
    """The most typical first."""
    return Query.objects.filter(placings__topic=topic).order_by("-placings__closeness", "pk")


def summarise(project: Project) -> list[Summary]:
    summaries = {topic.pk: Summary(topic) for topic in project.topics.filter(ready=True)}
    placings = Placing.objects.filter(topic__in=summaries).order_by()
    kept = Q(query__dropped="")
    groups = placings.values_list("topic", "query__revision__category").annotate(
        size=Count("pk"),
        kept=Count("pk", filter=kept),
        confidence=Sum(
            Coalesce("query__revision__category_confidence", 1.0), filter=kept, default=0
        ),
    )
    taxonomy = set(project.categories.filter(parent=None).values_list("name", flat=True))
    best_confidence: defaultdict[int, float] = defaultdict(float)
    for topic, category, size, count, confidence in groups.order_by(
        "-kept", "query__revision__category"
    ):
        summary = summaries[topic]
        summary.size += size
        summary.kept += count
        if count:
            summary.categories[category] = count
        if category in taxonomy or (category and not taxonomy):
            best_confidence[topic] = max(best_confidence[topic], confidence)
    merged = Query.objects.filter(
        duplicate_of__placings__topic__in=summaries, duplicate_of__dropped=""
    )
    copies = dict(
        merged.order_by().values_list("duplicate_of__placings__topic").annotate(Count("pk"))
    )
    # Before anything is classified, no topic fits and none is worth pointing out.
    labelled = any(name for each in summaries.values() for name in each.categories)
    for pk, summary in summaries.items():
        summary.asked = summary.kept + copies.get(pk, 0)
        summary.fit = round(best_confidence[pk] / summary.kept, 2) if summary.kept else 0
        summary.poor_fit = labelled and summary.kept > 0 and summary.fit < POOR_FIT
    return list(summaries.values())


def summary_of(topic: Topic) -> Summary:
    return next(each for each in summarise(topic.project) if each.topic == topic)


def label_topic(actor: Actor, topic: Topic, **label: Any) -> Labelled:
    return label_queries(
        actor, topic.project, queries_in(topic).filter(dropped=""), as_a_topic=True, **label
    )


def drop_topic(actor: Actor, topic: Topic) -> int:
    """A cluster is too rough a reason to drop what people have worked on."""
    return drop_queries(actor, topic.project, droppable(topic), _note(topic))


def restore_topic(actor: Actor, topic: Topic) -> int:
    return restore_queries(actor, topic.project, dropped_with(topic))


def droppable(topic: Topic) -> QuerySet[Query]:
    return queries_in(topic).filter(dropped="", touched=False)


def dropped_with(topic: Topic) -> QuerySet[Query]:
    """Not those that were dropped one by one."""
    drops = Drop.objects.filter(reason=Reason.MANUAL, note=_note(topic), undone_at=None)
    return queries_in(topic).filter(pk__in=drops.values("query"))


def _note(topic: Topic) -> str:
    # Not its keywords: they are other queries' words, which erasure could not find here.
    return Notice("With topic %(id)s", id=topic.pk)
