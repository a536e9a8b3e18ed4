"""The check `suspect-reference`. The caller holds the transaction."""

from collections.abc import Sequence

from benchwright.judging.consensus import consensus
from benchwright.judging.kinds import KINDS
from benchwright.models import Project
from curation.difficulty.scoring import Sheet
from curation.models import Answer, Finding
from curation.models.findings import SUSPECT_REFERENCE

# An answer that the judge finds better than this does not contradict the reference.
FAILING = 0.5


def dissent(sheet: Sheet) -> Answer | None:
    """The answer on which the panel agrees, if the reference says something else."""
    content, ratings = sheet.query.current, sheet.ratings.values()
    if KINDS[content.kind].runs_code:
        return None
    if not content.reference or any(r.score > FAILING * r.max_score for r in ratings):
        return None
    answers = list(sheet.answers.values())
    text = consensus(content.posed, content.reference, [answer.text for answer in answers])
    return next((answer for answer in answers if answer.text == text), None)


def flag_suspects(project: Project, found: Sequence[tuple[Sheet, Answer | None]]) -> None:
    """The latest panel has the say, unless a person has dismissed the flag on this reference."""
    ids = [sheet.query.pk for sheet, _answer in found]
    flags = Finding.objects.filter(name=SUSPECT_REFERENCE, query__in=ids)
    suspects = [sheet.query.pk for sheet, answer in found if answer]
    flags.filter(dismissed_at=None).exclude(query__in=suspects).delete()
    flagged = set(flags.current().values_list("query", flat=True))
    Finding.objects.bulk_create(
        Finding(
            project=project,
            query=sheet.query,
            revision=sheet.query.current,
            name=SUSPECT_REFERENCE,
            answer=answer,
        )
        for sheet, answer in found
        if answer and sheet.query.pk not in flagged
    )
