"""Taking in a file of answers, the project's rules for that, and the job that scores it."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from datetime import timedelta
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor, audit, require, role_in
from benchwright.database.bulk import among
from benchwright.database.locks import lock_project
from benchwright.errors import Conflict, NotFound, Refused, TooSoon
from benchwright.items.kinds import ITEM_KINDS
from benchwright.jobs.actions import start_job
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind, Queue
from benchwright.llm.replies import Status
from benchwright.models import Job, JobState, LanguageModel, Project, Role
from benchwright.text import digest
from curation.difficulty.panel import available_models
from curation.inference.budget import OverBudget
from curation.inference.judges.choosing import require_judge, working_judges
from curation.inference.stage import InferenceOptions, require_budget
from curation.models import Answer
from curation.privacy.rules import reply_cleaner_of
from curation.sources.uploads import Upload
from evaluation.models import Submission, SubmissionRules
from evaluation.runs import job
from evaluation.runs.actions import require_not_withdrawn, require_split
from evaluation.runs.evaluated import EvaluatedModel
from evaluation.runs.grading import is_current
from evaluation.submissions import reading
from exports.formats.bundle import json_line
from exports.formats.item import DEV, SPLITS, TEST, Item
from exports.models import Release, ReleaseItem
from exports.releases.lineage import find_release

RULES = ("judge", "daily_limit", "budget", "hide_references")
# In the checkpoint of a submission's job, once its budget has stopped it.
OVER_BUDGET = "over_budget"
_WINDOW = timedelta(hours=24)


def submissions_for(actor: Actor, project: Project) -> QuerySet[Submission]:
    require(actor, project, Role.ANNOTATOR)
    rows = project.submissions.select_related("job", "user", "release")
    rows = rows.defer("answers", "release__header", "release__record")
    return rows if role_in(actor, project) == Role.CURATOR else rows.filter(user=actor.user)


def find_submission(actor: Actor, project: Project, id: int) -> Submission:
    submission = submissions_for(actor, project).filter(pk=id).first()
    if submission is None:
        raise NotFound(_("There is no such submission."))
    return submission


def sees_references(actor: Actor, project: Project) -> bool:
    curator = role_in(actor, project) == Role.CURATOR
    return curator or not SubmissionRules.of(project).hide_references


@transaction.atomic
def set_rules(actor: Actor, project: Project, **changes: Any) -> SubmissionRules:
    lock_project(project)
    require(actor, project, Role.CURATOR)
    rules = SubmissionRules.of(project)
    if changes:
        for name, value in changes.items():
            setattr(rules, name, value)
        _judge_options(project, rules)
        rules.save()
        audit(actor, project, "submission.rules", changed=sorted(changes))
    return rules


def _judge_options(project: Project, rules: SubmissionRules) -> dict[str, Any]:
    """The job's options for spending. Refuses rules whose judge or budget cannot be used."""
    require_judge(rules.judge, working_judges(project))
    require_budget(rules.budget, LanguageModel.objects.filter(name=rules.judge))
    return asdict(InferenceOptions(budget=rules.budget))


def download_questions(actor: Actor, release: Release) -> HttpResponse:
    """The test split with no references, for a submitter to add answers to."""
    require(actor, release.project, Role.ANNOTATOR)
    require_not_withdrawn(release)
    items = (item for item in release.all_items() if item.split == TEST)
    lines = (json_line(_question_row(item)) + "\n" for item in items)
    name = f"{release.project.slug}-{release.version}-questions.jsonl"
    audit(actor, release.project, "release.questions", release=release.pk)
    return HttpResponse(
        "".join(lines),
        content_type="application/jsonl; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )


def _question_row(item: Item) -> dict[str, Any]:
    names = ("question_id", "category", "subcategory", "question")
    line = {name: getattr(item, name) for name in names}
    line |= item.without_answer().newer_values()
    if item.history:
        line["messages"] = item.messages().as_dicts()
    if not item.needs_judge:
        line |= {
            "kind": item.kind,
            **ITEM_KINDS[item.kind].public(item.payload),
            "prompt": item.prompt,
        }
    return line


def submit(
    actor: Actor,
    project: Project,
    uploads: Sequence[Upload],
    *,
    version: str,
    model: str = "",
    encoding: str = "",
) -> Submission:
    """A file that is refused costs nothing, and does not count against the limit."""
    require(actor, project, Role.ANNOTATOR)
    release = find_release(project, version)
    require_not_withdrawn(release)
    require_split(release, TEST)
    rows = reading.read_rows(uploads, encoding, release)
    model = reading.model_of(rows, model.strip())
    curator = role_in(actor, project) == Role.CURATOR
    clean = reply_cleaner_of(project)
    matched = reading.match(rows, release, SPLITS if curator else (TEST, DEV))
    texts = {item: clean(item.item, text) for item, text in matched.items()}
    if not any(map(str.strip, texts.values())):
        raise Refused(_("Every answer in the file is empty."))
    with transaction.atomic():
        lock_project(project)
        # An erasure may have come while the file was read.
        require_not_withdrawn(find_release(project, version))
        _require_own_name(actor, project, model)
        rules = SubmissionRules.of(project)
        answers = _store_answers(project, model, texts)
        last = release.submissions.filter(model=model).select_related("job").first()
        if last and last.answers == answers and _is_up_to_date(last, rules):
            return last
        _require_allowance(actor, project, rules, _fingerprint(release.pk, rules.judge, answers))
        submission = project.submissions.create(
            release=release, model=model, user=actor.user, answers=answers
        )
        options = {"submission": submission.pk, "version": version, "split": TEST}
        options |= {"judge": rules.judge, **_judge_options(project, rules)}
        submission.job = start_job(
            actor, project, "submission", options, lane=str(submission.pk), role=Role.ANNOTATOR
        )
        submission.save(update_fields=["job"])
        audit(actor, project, "submission.add", submission=submission.pk)
    return submission


def _is_up_to_date(submission: Submission, rules: SubmissionRules) -> bool:
    """Whether it is being scored, or is fully scored under today's judge and rules."""
    job = submission.job
    if job is None or job.options["judge"] != rules.judge:
        return False
    if submission.run and not is_current(submission.run.board):
        return False
    return job.is_active or (job.state == JobState.DONE and not job.result["unscored"])


def _require_own_name(actor: Actor, project: Project, model: str) -> None:
    if len(model) > 200 or "," in model or not model.isprintable():
        raise Refused(_("A model's name is one line of at most 200 characters, with no comma."))
    owners = set(project.submissions.filter(model__iexact=model).values_list("user", flat=True))
    taken = model.lower() in map(str.lower, available_models(project))
    if taken or owners - {actor.user and actor.user.pk}:
        raise Conflict(_("The name “%(name)s” is taken; submit under another.") % {"name": model})


def _require_allowance(
    actor: Actor, project: Project, rules: SubmissionRules, fingerprint: str
) -> None:
    if actor.user is None:
        return
    if not rules.daily_limit:
        raise Conflict(_("This project takes no submissions."))
    now = timezone.now()
    recent = project.submissions.filter(user=actor.user, created_at__gt=now - _WINDOW)
    # A file that is sent again, to score what an outage left unscored, counts once.
    sent_at = {}
    for submission in recent.select_related("job"):
        job = submission.job
        if job and _uses_allowance(job):
            sent = _fingerprint(submission.release_id, job.options["judge"], submission.answers)
            sent_at[sent] = submission.created_at
    if fingerprint not in sent_at and len(sent_at) >= rules.daily_limit:
        oldest = sorted(sent_at.values())[-rules.daily_limit]
        wait = int((oldest + _WINDOW - now).total_seconds()) + 1
        message = _("The limit is %(limit)d in 24 hours. You can submit again in %(minutes)d min.")
        raise TooSoon(message % {"limit": rules.daily_limit, "minutes": math.ceil(wait / 60)}, wait)


def _uses_allowance(job: Job) -> bool:
    """A job that failed is not the sender's doing, unless the file used up the budget."""
    return job.state != JobState.FAILED or OVER_BUDGET in job.checkpoint


def _fingerprint(release_id: int, judge: str, answers: dict[str, int]) -> str:
    return digest(release_id, judge, sorted(answers.items()))


class _AnswerKey(NamedTuple):
    prompt_hash: str
    # A submitted answer has no call's settings, so this column holds a hash of its text.
    settings: str


def _store_answers(project: Project, model: str, texts: dict[ReleaseItem, str]) -> dict[str, int]:
    """Returns `Submission.answers`. One that was sent before keeps its row, and so its rating."""
    keys = {
        row: _AnswerKey(row.item.question_key, digest("submitted", text))
        for row, text in texts.items()
    }
    prompt_hashes = among([key.prompt_hash for key in keys.values()])
    stored = project.answers.filter(model=model, prompt_hash__in=prompt_hashes)
    ids = {
        _AnswerKey(prompt_hash, settings): pk
        for prompt_hash, settings, pk in stored.values_list("prompt_hash", "settings", "pk")
    }
    new = {
        key: Answer(
            project=project,
            query_id=row.query_id,
            prompt_hash=key.prompt_hash,
            settings=key.settings,
            model=model,
            status=Status.OK if texts[row].strip() else Status.EMPTY,
            text=texts[row],
        )
        for row, key in keys.items()
        if key not in ids
    }
    Answer.objects.bulk_create(new.values(), batch_size=500)
    ids |= {key: answer.pk for key, answer in new.items()}
    return {str(row.query_id): ids[key] for row, key in keys.items()}


def work(lease: Lease) -> dict[str, Any]:
    submission = lease.project.submissions.get(pk=lease.options["submission"])
    try:
        result = job.grade(lease, [EvaluatedModel(submission.model, submission=submission)])
    except OverBudget:
        with lease.commit():
            lease.job.checkpoint[OVER_BUDGET] = True
        raise
    with lease.commit():
        submission.run_id = result["models"][0]["run"]
        submission.save(update_fields=["run"])
    return {**result, "submission": submission.pk}


KIND = JobKind(
    "submission",
    _("Submission"),
    work,
    summary=job.SUMMARY,
    phases=job.PHASES,
    queue=Queue.MODELS,
)
