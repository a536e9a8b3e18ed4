"""Counting and storing the panel's votes on references, from the answers that are stored."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from django.db.models import Count, Q, QuerySet
from django.utils.translation import gettext_lazy as _

from benchwright.chunks import chunked
from benchwright.items.content import QUESTION_FIELDS
from benchwright.items.kinds import CODE_KINDS
from benchwright.jobs.lease import Lease
from benchwright.judging.votes import UNITED, suspicion_of_category, votes_on
from benchwright.llm.replies import Status
from benchwright.models import Project
from curation.drafters import drafters_of
from curation.models import Answer, Basis, DifficultyRun, PanelVote, Purpose, Query, Rating
from curation.models.histories import prefetch_histories
from curation.models.queries import is_unchanged

PHASES = {"voting": _("Counting the panel's votes")}

_SAME_TEXT = Q(*map(is_unchanged, [*QUESTION_FIELDS, "reference"]))


def current_votes(project: Project) -> QuerySet[PanelVote]:
    return PanelVote.objects.filter(_SAME_TEXT, query__project=project).order_by()


def count_votes(lease: Lease, ids: Sequence[int]) -> None:
    lease.begin("voting", total=len(ids))
    categories: set[str] = set()
    for chunk in chunked(ids):
        votes = votes_for(lease.project, chunk)
        categories.update(vote.revision.category for vote in votes)
        with lease.commit(advance=len(chunk)):
            save_votes(lease.project, votes)
    for category in categories:
        with lease.commit():
            weigh_category(lease.project, category)


def votes_for(project: Project, ids: Collection[int]) -> list[PanelVote]:
    """Unsaved. The panel is that of the query's difficulty, or else every model that answered."""
    found = Query.objects.filter(pk__in=ids).exclude(revision__reference_origin="")
    queries = list(found.exclude(revision__kind__in=CODE_KINDS).select_related("revision"))
    if not queries:
        return []
    prefetch_histories(query.current for query in queries)
    runs = DifficultyRun.objects.in_bulk({query.difficulty_run_id for query in queries} - {None})
    answers = _answers(project, queries)
    judged = _judged(queries)
    drafters = drafters_of(project, queries)
    votes = []
    for query in queries:
        given = answers[query.current.question_key]
        strengths = {}
        if run := runs.get(query.difficulty_run_id):
            given = {name: given[name] for name in run.panel if name in given}
            strengths = run.strengths
        given = {name: each for name, each in given.items() if name not in drafters[query.pk]}
        if given:
            votes.append(_vote(query, given, strengths, judged))
    return votes


def save_votes(project: Project, votes: Sequence[PanelVote]) -> None:
    """A curator's overruling lasts as long as the text. The caller holds the transaction."""
    if not votes:
        return
    ids = [vote.query_id for vote in votes]
    standing = current_votes(project).filter(query__in=ids, overruled=True)
    overruled = set(standing.values_list("query", flat=True))
    for vote in votes:
        vote.overruled = vote.query_id in overruled
    PanelVote.objects.filter(query__in=ids).delete()
    PanelVote.objects.bulk_create(votes)


def weigh_category(project: Project, category: str) -> None:
    votes = PanelVote.objects.filter(query__project=project, revision__category=category)
    counts = votes.aggregate(
        items=Count("pk"),
        against=Count("pk", filter=Q(margin__gt=UNITED)),
        split=Count("pk", filter=Q(is_split=True)),
    )
    # Rounded, so that one new vote seldom rewrites all the others.
    suspicion = round(suspicion_of_category(**counts), 2)
    votes.exclude(suspicion=suspicion).update(suspicion=suspicion)


def _vote(
    query: Query, answers: dict[str, Answer], strengths: dict[str, float], judged: dict[int, bool]
) -> PanelVote:
    texts = {name: answer.text for name, answer in answers.items()}
    passed = {name: judged[answer.pk] for name, answer in answers.items() if answer.pk in judged}
    votes = votes_on(query.current.content, texts, strengths, passed)
    return PanelVote(
        query=query,
        revision=query.current,
        voters=len(answers),
        preferred=answers[votes.opposing[0]] if votes.opposing else None,
        is_split=len(votes.supporting) < len(answers) and votes.margin <= UNITED,
        rejects_draft=query.current.is_drafted and len(answers) > 1 and not votes.supporting,
        **votes._asdict(),
    )


def _answers(project: Project, queries: Sequence[Query]) -> defaultdict[str, dict[str, Answer]]:
    """Each model's newest complete one, by the question's key."""
    keys = {query.current.question_key for query in queries}
    complete = project.answers.filter(
        prompt_hash__in=keys, purpose=Purpose.ANSWER, status=Status.OK
    )
    answers: defaultdict[str, dict[str, Answer]] = defaultdict(dict)
    rows = complete.order_by().only("project", "prompt_hash", "model", "text")
    for answer in sorted(rows, key=lambda answer: answer.pk):
        answers[answer.prompt_hash][answer.model] = answer
    return answers


def _judged(queries: Sequence[Query]) -> dict[int, bool]:
    """By an answer's id: whether it passed, where it was rated against today's reference."""
    ratings = Rating.objects.filter(
        _SAME_TEXT, query__in=queries, basis__in=[Basis.REFERENCE, Basis.CHECKED]
    )
    rows = ratings.order_by().values_list("pk", "answer", "score", "max_score")
    return {answer: score > most / 2 for _pk, answer, score, most in sorted(rows)}
