"""Tables of runs, submissions, rating tasks and suites."""

from evaluation.models.rating import RatingTask
from evaluation.models.runs import Board, Result, Run
from evaluation.models.submissions import Submission, SubmissionRules
from evaluation.models.suites import Edition, Part, Suite

__all__ = [
    "Board",
    "Edition",
    "Part",
    "RatingTask",
    "Result",
    "Run",
    "Submission",
    "SubmissionRules",
    "Suite",
]
