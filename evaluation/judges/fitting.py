"""Fit the builtin scorer to a rater, and measure it on the questions that were held out."""

from typing import Any

from django.utils.translation import gettext_lazy as _

from benchwright.access import audit
from benchwright.errors import Refused
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind, Queue
from benchwright.judging.verdicts import HIGHEST
from benchwright.models import Project
from benchwright.notices import Notice
from curation.inference.judges import local
from evaluation.judges.cases import RatedCases, is_held_out

_FEWEST_QUESTIONS = 12
_FEWEST_ANSWERS = 40
_POOR_CORRELATION = 0.3


def work(lease: Lease) -> dict[str, Any]:
    name = lease.options["name"]
    fitted = lease.project.fitted_judges
    judge = fitted.filter(name=name).first()
    if judge is None:
        weights, report = _fit(lease)
        with lease.commit():
            judge = fitted.create(name=name, weights=weights, report=report)
            audit(lease.actor, lease.project, "judge.fit", judge=judge.pk)
    found = {"name": name, **judge.report}
    fitted_pearson = found["fitted"]["text"]["pearson"] or 0
    builtin_pearson = found["builtin"]["text"]["pearson"] or 0
    if fitted_pearson < builtin_pearson:
        lease.warn(
            Notice(
                "On the held-out questions, builtin agrees better than %(name)s does.", name=name
            )
        )
    if fitted_pearson < _POOR_CORRELATION:
        lease.warn(
            Notice(
                "%(name)s hardly agrees with %(rater)s; do not rely on it.",
                name=name,
                rater=found["to"],
            )
        )
    del found["queries"]
    return found


def _fit(lease: Lease) -> tuple[dict[str, Any], dict[str, Any]]:
    """The weights, and a report of how well they agree with the rater."""
    # Imported late, since they load numpy.
    from benchwright.judging.builtin import scoring, weights
    from evaluation.agreement.correlation import Correlation, Point, correlate

    rater = lease.options["to"]
    rated = RatedCases(lease.project, rater)
    if len(rated.queries) < _FEWEST_QUESTIONS or len(rated) < _FEWEST_ANSWERS:
        raise Refused(
            Notice(
                "A fit needs %(fewest_answers)s rated answers to %(fewest_questions)s "
                "questions, with their texts; %(rater)s has %(answers)s to %(questions)s.",
                fewest_answers=_FEWEST_ANSWERS,
                fewest_questions=_FEWEST_QUESTIONS,
                rater=rater,
                answers=len(rated),
                questions=len(rated.queries),
            )
        )
    lease.begin("measuring", total=len(rated))
    reader = local.configured_reader()
    examples = []
    held_out = []
    for chunk in rated.chunks():
        judge_inputs = [local.judge_input(case) for case, _rating in chunk]
        measured = scoring.measure_all(judge_inputs, local.configured_encoder, reader)
        for (case, rating), judge_input, measures in zip(
            chunk, judge_inputs, measured, strict=True
        ):
            if is_held_out(case):
                held_out.append(
                    (case.query.pk, case.answer.model, judge_input, measures, rating.score)
                )
            else:
                examples.append(weights.Example(measures, rating.score / HIGHEST, case.query.pk))
        lease.advance(len(chunk))
    if len({example.share for example in examples}) < 2 or not held_out:
        raise Refused(
            Notice("The scores of %(rater)s are too few or too alike to learn from.", rater=rater)
        )
    fitted = weights.fit(examples, weights.shipped())

    def agreement(tried: weights.Weights) -> Correlation:
        points = [
            Point(query, model, scoring.verdict_on(judge_input, measures, tried).score, score)
            for query, model, judge_input, measures, score in held_out
        ]
        return correlate(points)

    trained_on = rated.queries & {example.question for example in examples}
    return fitted, {
        "to": rater,
        "queries": sorted(trained_on),
        "questions": len(trained_on),
        "answers": len(examples),
        "held_out": len(rated.queries - trained_on),
        "fitted": agreement(fitted),
        "builtin": agreement(weights.shipped()),
    }


def fitted_judges(project: Project) -> list[dict[str, Any]]:
    return [
        {"name": judge.name, "weights": judge.weights, "created_at": judge.created_at}
        | {key: value for key, value in judge.report.items() if key != "queries"}
        for judge in project.fitted_judges.all()
    ]


KIND = JobKind(
    "fit",
    _("Fit a judge"),
    work,
    summary=_("%(name)s is fitted on %(questions)d questions, with %(held_out)d more held out."),
    phases={"measuring": _("Reading the rated answers")},
    queue=Queue.EMBEDDING,
)
