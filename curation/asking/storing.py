from collections.abc import Sequence
from dataclasses import asdict

from django.db import transaction

from benchwright.bulk import among
from benchwright.llm.replies import Reply
from benchwright.models import Job
from curation.asking.asks import Call
from curation.models import Answer, Query, Reason


@transaction.atomic
def store_replies(job: Job, replies: Sequence[tuple[Call, Reply]]) -> None:
    """This needs no lease: a reply that arrives after its job was cancelled is paid for too."""
    # By then its query may have been erased, or its import undone.
    queries = Query.objects.filter(pk__in=among([call.ask.query.pk for call, _reply in replies]))
    live = set(queries.exclude(dropped=Reason.ERASED).values_list("pk", flat=True))
    judged = [call.ask.about.pk for call, _reply in replies if call.ask.about]
    there = set(Answer.objects.filter(pk__in=judged).values_list("pk", flat=True))
    rows = []
    for call, reply in replies:
        ask, model = call.ask, call.model
        if ask.query.pk in live and (ask.about is None or ask.about.pk in there):
            rows.append(
                Answer(
                    project_id=job.project_id,
                    purpose=ask.purpose,
                    model=model.name,
                    query=ask.query,
                    about=ask.about,
                    job=job,
                    generation=call.generation,
                    max_tokens=model.max_tokens,
                    cost=model.cost(reply.input_tokens, reply.output_tokens),
                    **ask.key(model)._asdict(),
                    **asdict(reply),
                )
            )
    # A cancelled job and its successor may both have been answered.
    Answer.objects.bulk_create(rows, ignore_conflicts=True)
