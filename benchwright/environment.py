"""The settings that come from environment variables. Imported before Django is configured."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured

_PRAGMAS = [
    "journal_mode=WAL",
    # For erasure: what is deleted is overwritten, and no text spills into temporary files.
    "secure_delete=ON",
    "temp_store=MEMORY",
    # For large imports, whose chunks write the same index pages again and again.
    "cache_size=-65536",
    "wal_autocheckpoint=20000",
]
_LEVELS = ("debug", "info", "warning", "error")
_CERTIFICATE_RULES = ("required", "optional", "none", "CERT_REQUIRED", "CERT_OPTIONAL", "CERT_NONE")


def database(home: Path) -> dict[str, Any]:
    url = _url("DATABASE_URL", "postgres", "postgresql")
    if not url:
        return {
            "ENGINE": "benchwright.database.sqlite",
            "NAME": home / "benchwright.sqlite3",
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                # A deferred transaction that reads and then writes fails at once, whatever the
                # timeout.
                "transaction_mode": "IMMEDIATE",
                "timeout": 60,
                "init_command": ";".join(f"PRAGMA {pragma}" for pragma in _PRAGMAS),
            },
        }
    found = dict(dj_database_url.parse(url, conn_max_age=None, conn_health_checks=True))
    if not found.get("NAME"):
        raise ImproperlyConfigured("DATABASE_URL names no database.")
    # Keepalives, so that a client whose machine has vanished does not hold a lock for hours.
    session = "-c tcp_keepalives_idle=20 -c tcp_keepalives_interval=5 -c tcp_keepalives_count=3"
    options: Any = found.get("OPTIONS", {})
    options = {"connect_timeout": 10, "options": f"{session} -c jit=off", **options}
    return {**found, "ENGINE": "benchwright.database.postgresql", "OPTIONS": options}


def broker() -> str:
    url = _url("CELERY_BROKER_URL", "redis", "rediss")
    for name, value in parse_qsl(urlsplit(url).query):
        # Celery would take a misspelt value for "none", and check no certificate.
        if name == "ssl_cert_reqs" and value not in _CERTIFICATE_RULES:
            raise ImproperlyConfigured(
                "ssl_cert_reqs in CELERY_BROKER_URL must be required, optional or none."
            )
    return url


def public_url() -> str:
    return _url("BENCHWRIGHT_URL", "http", "https").rstrip("/")


def log_level() -> str:
    level = (os.environ.get("BENCHWRIGHT_LOG_LEVEL") or "info").lower()
    if level not in _LEVELS:
        raise ImproperlyConfigured(f"BENCHWRIGHT_LOG_LEVEL must be one of {', '.join(_LEVELS)}.")
    return level.upper()


def _url(name: str, *schemes: str) -> str:
    """The message never repeats the value, which may hold a password."""
    url = os.environ.get(name, "").strip()
    if not url:
        return ""
    try:
        parts = urlsplit(url)
        valid = parts.scheme in schemes and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        starts = " or ".join(f"{scheme}://" for scheme in schemes)
        raise ImproperlyConfigured(f"{name} must be a valid URL that starts with {starts}.")
    return url
