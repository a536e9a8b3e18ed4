"""Flagging the references that the whole panel disputes."""

from collections.abc import Sequence

from benchwright.items.kinds import ITEM_KINDS
from benchwright.judging.consensus import consensus
from benchwright.models import Project
from curation.difficulty.scoring import PanelResult
from curation.models import Answer, Finding
from curation.models.findings import SUSPECT_REFERENCE

# An answer that gets more than this share of the top score does not contradict the reference.
_FAILING_SHARE = 0.5


def count_suspects(project: Project) -> int:
    return (
        Finding.objects.filter(project=project, name=SUSPECT_REFERENCE, query__dropped="")
        .open()
        .count()
    )


def dissenting_answer(result: PanelResult) -> Answer | None:
    """The answer on which the panel agrees, if the reference says something else."""
    content = result.query.current
    ratings = result.ratings.values()
    if ITEM_KINDS[content.kind].runs_code:
        return None
    passes = any(rating.score > _FAILING_SHARE * rating.max_score for rating in ratings)
    if passes or not content.reference:
        return None
    answers = list(result.answers.values())
    text = consensus(content.posed, content.reference, [answer.text for answer in answers])
    return next((answer for answer in answers if answer.text == text), None)


def flag_suspects(project: Project, found: Sequence[tuple[PanelResult, Answer | None]]) -> None:
    """Flag the references that this panel disputes, and unflag the rest. Dismissals stand."""
    ids = [result.query.pk for result, _answer in found]
    flags = Finding.objects.filter(name=SUSPECT_REFERENCE, query__in=ids)
    suspects = [result.query.pk for result, answer in found if answer]
    flags.filter(dismissed_at=None).exclude(query__in=suspects).delete()
    flagged = set(flags.current().values_list("query", flat=True))
    Finding.objects.bulk_create(
        Finding(
            project=project,
            query=result.query,
            revision=result.query.current,
            name=SUSPECT_REFERENCE,
            answer=answer,
        )
        for result, answer in found
        if answer and result.query.pk not in flagged
    )
