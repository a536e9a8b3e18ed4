from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from benchwright.access import Actor
from benchwright.errors import NotFound
from benchwright.models import Project
from curation.classify.labelling import Labelled, label_queries
from curation.models import Drop, Query, Reason, Topic
from curation.queries.actions import drop_queries, restore_queries


def find_topic(project: Project, topic_id: int) -> Topic:
    topic = project.topics.filter(pk=topic_id, ready=True).first()
    if topic is None:
        message = _("This project has no topic %(id)d; each run makes new ones.")
        raise NotFound(message % {"id": topic_id})
    return topic


def queries_in(topic: Topic) -> QuerySet[Query]:
    """The most typical first."""
    return Query.objects.filter(placings__topic=topic).order_by("-placings__closeness", "pk")


def label_topic(actor: Actor, topic: Topic, **label: Any) -> Labelled:
    return label_queries(
        actor, topic.project, queries_in(topic).filter(dropped=""), as_a_topic=True, **label
    )


def drop_topic(actor: Actor, topic: Topic) -> int:
    """A cluster is too rough a reason to drop what people have worked on."""
    return drop_queries(actor, topic.project, droppable(topic), _note(topic))


def droppable(topic: Topic) -> QuerySet[Query]:
    return queries_in(topic).filter(dropped="", touched=False)


def restore_topic(actor: Actor, topic: Topic) -> int:
    return restore_queries(actor, topic.project, dropped_with(topic))


def dropped_with(topic: Topic) -> QuerySet[Query]:
    """Not those that were dropped one by one."""
    drops = Drop.objects.filter(reason=Reason.MANUAL, note=_note(topic), undone_at=None)
    return queries_in(topic).filter(pk__in=drops.values("query"))


def _note(topic: Topic) -> str:
    # Not its keywords: they are other queries' words, which erasure could not find here.
    return f"With topic {topic.pk}"
