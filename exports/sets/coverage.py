"""How a set's categories and topics compare with the traffic's."""

from collections import Counter
from collections.abc import Mapping
from typing import TypedDict, TypeVar

from django.db.models import Count

from curation.models import Placing
from curation.queries import traffic
from exports.models import QuestionSet

Key = TypeVar("Key")


class Covered(TypedDict):
    name: str
    # A topic's id. None for a category.
    topic: int | None
    items: int
    # Shares from 0 to 1. The traffic's counts every copy.
    of_set: float
    of_traffic: float


class Coverage(TypedDict):
    # The most asked first. Both are empty in a project with no log.
    categories: list[Covered]
    topics: list[Covered]
    # The topics of which the set has no item.
    lacking: list[Covered]


def coverage_of(question_set: QuestionSet) -> Coverage:
    project = question_set.project
    labels = question_set.queries.order_by().values_list("revision__category")
    in_categories = Counter(dict(labels.annotate(Count("pk"))))
    asked = traffic.by_category(project)
    names = dict.fromkeys([*(name for name, _count in asked.most_common()), *in_categories])
    categories = [_covered(name, None, name, in_categories, asked) for name in names if asked]

    placings = Placing.objects.filter(query__sets=question_set, topic__ready=True).order_by()
    in_topics = dict(placings.values_list("topic").annotate(Count("pk")))
    by_topic = traffic.by_topic(project)
    by_id = {topic.pk: count for topic, count in by_topic.items()}
    topics = [
        _covered(topic.name, topic.pk, topic.pk, in_topics, by_id)
        for topic, _count in by_topic.most_common()
    ]
    lacking = [each for each in topics if not each["items"]]
    return {"categories": categories, "topics": topics, "lacking": lacking}


def _covered(
    name: str, topic: int | None, key: Key, inside: Mapping[Key, int], asked: Mapping[Key, int]
) -> Covered:
    return {
        "name": name,
        "topic": topic,
        "items": inside.get(key, 0),
        "of_set": round(inside.get(key, 0) / (sum(inside.values()) or 1), 4),
        "of_traffic": round(asked.get(key, 0) / sum(asked.values()), 4),
    }
