"""Each app has `urls.py` for its pages and `api_urls.py` for its part of the API.

A stage that is registered brings its own page and API route.
"""

from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.urls import include, path
from django.views.i18n import set_language
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from benchwright import middleware
from benchwright.accounts import views as accounts
from benchwright.backups import views as backups
from benchwright.health import views as health
from benchwright.jobs import views as jobs
from benchwright.model_settings import views as model_settings
from benchwright.projects import views as projects
from benchwright.stages.base import STAGES
from benchwright.stages.views import stage_urls
from benchwright.ui import views as ui

_APPS = ["curation", "annotation", "exports", "evaluation", "workspace"]

urlpatterns = [
    path("healthz", health.healthz),
    path("status/", health.status, name="system_status"),
    path("backup/", backups.download, name="backup"),
    path("login/", accounts.SignIn.as_view(), name="login"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
    path("language/", login_not_required(set_language), name="set_language"),
    # Links that were handed out have this path.
    path("invitations/<str:secret>/", accounts.password_link, name="password_link"),
    path("account/", accounts.account, name="account"),
    path("account/tokens/<int:id>/revoke/", accounts.revoke_token, name="revoke_token"),
    path("users/", accounts.users, name="users"),
    path("users/<int:account>/reset/", accounts.reset, name="reset_user"),
    path("users/<int:account>/disable/", accounts.disable, name="disable_user"),
    path("models/", model_settings.models, name="models"),
    path("models/<path:name>/remove/", model_settings.remove, name="remove_model"),
    path("models/<path:name>/test/", model_settings.test, name="test_model"),
    path("models/<path:name>/", model_settings.edit, name="model"),
    path("p/<str:slug>/counts/", ui.counts, name="counts"),
    path("p/<str:slug>/settings/", projects.project_settings, name="project_settings"),
    path("p/<str:slug>/audit/", projects.audit_trail, name="audit"),
    path("p/<str:slug>/jobs/", jobs.jobs, name="jobs"),
    path("p/<str:slug>/jobs/<int:id>/progress/", jobs.progress, name="job_progress"),
    path("p/<str:slug>/jobs/<int:id>/cancel/", jobs.cancel, name="cancel_job"),
    path("p/<str:slug>/jobs/<int:id>/resume/", jobs.resume, name="resume_job"),
    *stage_urls(STAGES),
    *(path("", include(f"{app}.urls")) for app in _APPS),
    path("api/v1/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("api/v1/docs/", SpectacularSwaggerSplitView.as_view(url_name="schema"), name="api_docs"),
    *(path("api/v1/", include(f"{app}.api_urls")) for app in ["benchwright", *_APPS]),
]

handler404 = ui.not_found
handler500 = middleware.server_error
