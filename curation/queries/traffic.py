"""What users really ask: the questions of a project's logs, with every copy counted."""

from collections import Counter

from django.db.models import Count, F
from django.db.models.functions import Coalesce

from benchwright.models import Project
from curation.models import Reason, Topic
from curation.models.queries import SCREENED, QueryQuerySet


def traffic_of(project: Project) -> QueryQuerySet:
    """Those that were dropped as easy are in it. Greetings, noise and adopted items are not."""
    logged = project.queries.filter(written=False).exclude(source_file__job__stage="adopt")
    return logged.exclude(dropped__in=[*SCREENED, Reason.ERASED]).order_by()


def by_category(project: Project) -> Counter[str]:
    """A copy counts in the category of the query that it was merged into."""
    category = Coalesce("duplicate_of__revision__category", "revision__category")
    rows = traffic_of(project).annotate(label=category).values_list("label")
    return Counter(dict(rows.annotate(Count("pk"))))


def by_topic(project: Project) -> Counter[Topic]:
    topics = Topic.objects.filter(project=project, ready=True).in_bulk()
    counts = Counter[Topic]()
    for column in ("placings__topic", "duplicate_of__placings__topic"):
        queries = traffic_of(project).filter(duplicate_of__isnull=column == "placings__topic")
        rows = queries.annotate(topic=F(column)).values_list("topic").annotate(Count("pk"))
        counts.update({topics[topic]: count for topic, count in rows if topic in topics})
    return counts


def merged_counts(project: Project) -> dict[int, int]:
    """How many of the traffic's queries were merged into each query that has some."""
    merged = traffic_of(project).exclude(duplicate_of=None)
    return dict(merged.values_list("duplicate_of").annotate(Count("pk")))
