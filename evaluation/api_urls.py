from django.urls import URLPattern, URLResolver, include, path

from evaluation.agreement import api as agreement
from evaluation.gate.api import GateDetail
from evaluation.judges import api as judges
from evaluation.leaderboard import api as leaderboard
from evaluation.rating import api as rating
from evaluation.runs import api as runs
from evaluation.submissions import api as submissions
from evaluation.suites import api as suites
from evaluation.trend.api import TrendDetail

_RELEASE = [
    path("questions/", submissions.Questions.as_view()),
    path("gate/", GateDetail.as_view()),
    path("leaderboards/", leaderboard.Leaderboards.as_view()),
    path("leaderboard/", leaderboard.Leaderboard.as_view()),
    path("leaderboard/download/", leaderboard.DownloadLeaderboard.as_view()),
    path("leaderboard/health/", leaderboard.Health.as_view()),
    path("leaderboard/compare/", leaderboard.Compare.as_view()),
    path("leaderboard/answers/", leaderboard.Answers.as_view()),
]
_PROJECT: list[URLPattern | URLResolver] = [
    path("trend/", TrendDetail.as_view()),
    path("runs/", runs.Runs.as_view()),
    path("runs/<int:id>/", runs.RunDetail.as_view()),
    path("releases/<str:version>/", include(_RELEASE)),
    path("submissions/", submissions.Submissions.as_view()),
    path("submissions/<int:id>/", submissions.SubmissionDetail.as_view()),
    path("submission-rules/", submissions.Rules.as_view()),
    path("rating-tasks/", rating.RatingTasks.as_view()),
    path("rating-tasks/next/", rating.NextRatingTask.as_view()),
    path("rating-tasks/<int:id>/", rating.RatingTaskDetail.as_view()),
    path("rating-tasks/<int:id>/skip/", rating.SkipRatingTask.as_view()),
    path("agreement/", agreement.Agreement.as_view()),
    path("judges/", judges.Judges.as_view()),
    path("judges/data/", judges.TrainingData.as_view()),
]

_SUITE = [
    path("", suites.SuiteDetail.as_view()),
    path("parts/", suites.Parts.as_view()),
    path("parts/<int:id>/", suites.PartDetail.as_view()),
    path("imports/", suites.Imports.as_view()),
    path("ways/", suites.Ways.as_view()),
    path("editions/", suites.Editions.as_view()),
    path("editions/<str:edition>/", suites.EditionDetail.as_view()),
    path("editions/<str:edition>/download/", suites.DownloadEdition.as_view()),
]

urlpatterns = [
    path("projects/<str:slug>/", include(_PROJECT)),
    path("suites/", suites.Suites.as_view()),
    path("suites/<str:suite>/", include(_SUITE)),
]
