"""Each topic's size and categories as they stand now."""

from collections import defaultdict
from dataclasses import dataclass, field

from django.db.models import Count, Q, Sum
from django.db.models.functions import Coalesce

from benchwright.models import Project
from curation.models import Placing, Query, Topic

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


def summarise(project: Project) -> list[Summary]:
    summaries = {topic.pk: Summary(topic) for topic in project.topics.filter(ready=True)}
    placings, kept = Placing.objects.filter(topic__in=summaries).order_by(), Q(query__dropped="")
    groups = placings.values_list("topic", "query__revision__category").annotate(
        size=Count("pk"),
        kept=Count("pk", filter=kept),
        sure=Sum(Coalesce("query__revision__category_confidence", 1.0), filter=kept, default=0),
    )
    taxonomy = set(project.categories.filter(parent=None).values_list("name", flat=True))
    sureness: defaultdict[int, float] = defaultdict(float)
    for topic, category, size, count, sure in groups.order_by("-kept", "query__revision__category"):
        summary = summaries[topic]
        summary.size += size
        summary.kept += count
        if count:
            summary.categories[category] = count
        if category in taxonomy or (category and not taxonomy):
            sureness[topic] = max(sureness[topic], sure)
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
        summary.fit = round(sureness[pk] / summary.kept, 2) if summary.kept else 0
        summary.poor_fit = labelled and summary.kept > 0 and summary.fit < POOR_FIT
    return list(summaries.values())


def summary_of(topic: Topic) -> Summary:
    return next(each for each in summarise(topic.project) if each.topic == topic)
