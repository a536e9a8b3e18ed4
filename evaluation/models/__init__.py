from evaluation.models.rating import RatingTask
from evaluation.models.runs import Board, Result, Run
from evaluation.models.submissions import Submission, SubmissionRules

__all__ = ["Board", "RatingTask", "Result", "Run", "Submission", "SubmissionRules"]
