"""What each model said to a query, and how that was rated."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Q

from benchwright.llm.replies import Status
from curation.models import Answer, Purpose, Query, Rating


@dataclass(frozen=True)
class RatedAnswer:
    model: str
    # None where only a rating was recorded.
    answer: Answer | None
    ratings: list[Rating]
    # Judges' replies that gave no rating.
    failures: list[Answer]


def replies_to(query: Query) -> list[RatedAnswer]:
    """Each rater's newest rating of each answer. Records of merged queries count for this one."""
    family = Query.objects.filter(Q(pk=query.pk) | Q(duplicate_of=query))
    prompt_hashes = {each.current.question_key for each in family.select_related("revision")}
    newest: defaultdict[tuple[str, int | None], dict[str, Rating]] = defaultdict(dict)
    for rating in Rating.objects.filter(query__in=family).select_related("revision"):
        newest[rating.model, rating.answer_id][rating.rater] = rating
    stored = query.project.answers.filter(prompt_hash__in=prompt_hashes).order_by()
    unreplaced = set(stored.unreplaced().values_list("pk", flat=True))
    verdicts = list(stored.filter(pk__in=unreplaced, purpose=Purpose.JUDGE))
    replies = []
    for answer in stored.filter(purpose=Purpose.ANSWER):
        ratings = list(newest[answer.model, answer.pk].values())
        # A failure is not shown once a later attempt has replaced it.
        if answer.status == Status.OK or answer.pk in unreplaced or ratings:
            # A reply that could not be read at first may have given a rating since.
            read = {rating.reasons for rating in ratings} - {""}
            failures = [
                verdict
                for verdict in verdicts
                if verdict.about_id == answer.pk and verdict.text not in read
            ]
            replies.append(RatedAnswer(answer.model, answer, ratings, failures))
    replies += [
        RatedAnswer(model, None, list(ratings.values()), [])
        for (model, answer_id), ratings in newest.items()
        if answer_id is None
    ]
    return sorted(replies, key=lambda reply: (reply.model, reply.answer.pk if reply.answer else 0))
