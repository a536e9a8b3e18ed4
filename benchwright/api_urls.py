from django.urls import path

from benchwright.accounts import api as accounts
from benchwright.backups import api as backups
from benchwright.health import api as health
from benchwright.jobs import api as jobs
from benchwright.model_settings import api as model_settings
from benchwright.projects import api as projects

urlpatterns = [
    path("me/", accounts.Me.as_view()),
    path("tokens/", accounts.Tokens.as_view()),
    path("tokens/<int:id>/", accounts.Token.as_view()),
    path("users/", accounts.Users.as_view()),
    path("users/<str:name>/disable/", accounts.DisableUser.as_view()),
    path("users/<str:name>/reset/", accounts.ResetUser.as_view()),
    path("status/", health.Status.as_view()),
    path("backup/", backups.Backup.as_view()),
    path("models/", model_settings.LanguageModels.as_view()),
    path("models/<path:name>/test/", model_settings.TestModel.as_view()),
    path("models/<path:name>/", model_settings.LanguageModelDetail.as_view()),
    path("projects/<str:slug>/", projects.ProjectDetail.as_view(), name="api_project"),
    path("projects/<str:slug>/audit-trail/", projects.AuditTrail.as_view()),
    path("projects/<str:slug>/jobs/", jobs.Jobs.as_view()),
    path("jobs/<int:id>/", jobs.JobDetail.as_view()),
    path("jobs/<int:id>/cancel/", jobs.CancelJob.as_view()),
    path("jobs/<int:id>/resume/", jobs.ResumeJob.as_view()),
    path("jobs/<int:id>/remedy/", jobs.RemedyJob.as_view()),
]
