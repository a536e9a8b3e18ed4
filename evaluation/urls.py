from django.urls import URLPattern, URLResolver, include, path

from evaluation.agreement import views as agreement
from evaluation.gate.views import gate_page
from evaluation.judges import views as judges
from evaluation.leaderboard import views as leaderboard
from evaluation.rating import views as rating
from evaluation.submissions import views as submissions
from evaluation.suites import views as suites
from evaluation.trend.views import trend_page

_TABLE = [
    path("", leaderboard.leaderboard_page, name="leaderboard"),
    path("download/", leaderboard.download, name="download_leaderboard"),
    path("compare/", leaderboard.compare, name="compare_models"),
    path("gate/", gate_page, name="gate"),
    path("health/", leaderboard.health_page, name="benchmark_health"),
    path("answers/", leaderboard.answers, name="scored_answers"),
    path("items/<int:number>/", leaderboard.item, name="scored_item"),
]
_PROJECT: list[URLPattern | URLResolver] = [
    path("runs/<int:id>/hide/", leaderboard.hide, name="hide_run"),
    path("leaderboard/", leaderboard.newest, name="leaderboards"),
    path("leaderboard/<str:version>/", include(_TABLE)),
    path("trend/", trend_page, name="trend"),
    path("submissions/", submissions.submissions, name="submissions"),
    path("submissions/rules/", submissions.rules, name="submission_rules"),
    path("submissions/<int:id>/", submissions.submission, name="submission"),
    path("releases/<str:version>/questions/", submissions.questions, name="download_questions"),
    path("rate/", rating.queue, name="rate"),
    path("rate/sample/", rating.sample, name="sample_answers"),
    path("rate/close/", rating.close, name="close_rating"),
    path("rate/<int:id>/", rating.task_page, name="rating_task"),
    path("judges/", agreement.agreement_page, name="agreement"),
    path("judges/data/", judges.training_data, name="training_data"),
]

_SUITE = [
    path("", suites.report, name="suite"),
    path("edit/", suites.edit, name="edit_suite"),
    path("delete/", suites.delete, name="delete_suite"),
    path("parts/<int:id>/remove/", suites.remove_part, name="remove_part"),
    path("ways/remove/", suites.remove_ways, name="remove_ways"),
    path("editions/<str:edition>/", suites.report, name="edition"),
    path("editions/<str:edition>/download/", suites.download, name="download_edition"),
]

urlpatterns = [
    path("p/<str:slug>/", include(_PROJECT)),
    path("suites/", suites.suites, name="suites"),
    path("suites/<str:suite>/", include(_SUITE)),
]
