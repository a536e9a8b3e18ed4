"""Django settings. Users set the environment variables listed in docs/settings.md."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from django.http.request import split_domain_port
from django.utils.functional import lazy

from benchwright import __version__, environment, home

HOME = home.locate()
EMBEDDING_MODEL = (
    os.environ.get("BENCHWRIGHT_EMBEDDING_MODEL")
    or "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
)
# Empty turns the reading of claims off.
NLI_MODEL = os.environ.get("BENCHWRIGHT_NLI_MODEL", "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli")
PUBLIC_URL = environment.public_url()
BASE_URL = PUBLIC_URL or "http://127.0.0.1:8000"
BROKER_URL = environment.broker()
LOG_LEVEL = environment.log_level()

# Lazy, so that `--help` and `verify` leave no home behind.
SECRET_KEY = os.environ.get("BENCHWRIGHT_SECRET_KEY") or lazy(home.secret_key, str)(HOME)
DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    ALLOWED_HOSTS.append(split_domain_port(urlsplit(PUBLIC_URL).netloc)[0])
if urlsplit(PUBLIC_URL).scheme == "https":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    # Under the year that browsers' preload lists ask for, so that it can be taken back.
    SECURE_HSTS_SECONDS = 30 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "benchwright",
    "curation",
    "annotation",
    "exports",
    "evaluation",
    "workspace",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "benchwright.middleware.RequestMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "benchwright.ui.middleware.PageMiddleware",
]
ROOT_URLCONF = "benchwright.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [home.TEMPLATES],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "benchwright.jobs.templatetags",
                "benchwright.ui.templatetags.kinds",
                "benchwright.ui.templatetags.ui",
                "curation.queries.templatetags",
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.i18n",
                "django.templatetags.static",
            ],
        },
    }
]
FORM_RENDERER = "benchwright.ui.forms.Renderer"

DATABASES = {"default": environment.database(HOME)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
MEDIA_ROOT = HOME / "files"
_ON_POSTGRESQL = DATABASES["default"]["ENGINE"].endswith("postgresql")
_STORAGE = "DatabaseStorage" if _ON_POSTGRESQL else "HomeStorage"
STORAGES = {
    "default": {"BACKEND": f"benchwright.database.storage.{_STORAGE}"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

AUTH_USER_MODEL = "benchwright.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "projects"
# Cookies ignore ports, so the default names would collide with other Django sites on loopback.
SESSION_COOKIE_NAME = "benchwright_session"
CSRF_COOKIE_NAME = "benchwright_csrf"

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [Path(__file__).parent / "locale"]
TIME_ZONE = "UTC"

# Files are served from the apps' own folders, so an installed wheel needs no collectstatic.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "benchwright.accounts.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "benchwright.api.pagination.Pagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "benchwright.api.errors.handle",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Benchwright API",
    "DESCRIPTION": "Send `Authorization: Token ...`. `benchwright user add` prints a token.",
    "VERSION": __version__,
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [
        "drf_spectacular.hooks.postprocess_schema_enums",
        "benchwright.api.schema.add_refusals",
        "benchwright.api.schema.add_ignored_header",
    ],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
    "ENUM_NAME_OVERRIDES": {
        "Decision": "curation.models.dedup.Decision",
        "JobState": "benchwright.models.jobs.JobState",
        "QueryStage": "curation.models.queries.Stage",
        "ItemKind": "curation.models.queries.ITEM_KINDS",
        "Origin": "curation.models.queries.Origin",
        "ReplyStatus": "curation.models.answers.STATUSES",
        "Rule": "curation.models.difficulty.Rule",
        "Role": "benchwright.models.projects.Role",
        "GivenVerdict": "annotation.models.tasks.VERDICTS",
        "Verdict": "annotation.models.Verdict",
        "TaskKind": "annotation.models.TaskKind",
        "TaskState": "annotation.models.TaskState",
    },
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"class": "benchwright.logs.Formatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "loggers": {"django": {"level": "ERROR"}},
    "root": {"handlers": ["stderr"], "level": "ERROR"},
}

# The editor sends two fields for each message of a history, which may have a thousand.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 3000
# Those messages may have a million characters, and a form spells a Chinese one in nine bytes.
DATA_UPLOAD_MAX_MEMORY_SIZE = 12 * 2**20
